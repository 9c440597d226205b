/* Reads a Real from each line of standard input. Prints its bits, or a dash, and then what is left of the line. */
#include <stdint.h>
#include <string.h>

enum { CONSOLE = 1, BITS = 64, DIGIT_BITS = 4 };

int clean_file_ended(int file);
int clean_read_char(int file);
int clean_read_real(int file, double *number);
void clean_print_char(int character);

static void show_bits(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    for (int shift = BITS - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS)
        clean_print_char("0123456789abcdef"[(bits >> shift) % (1 << DIGIT_BITS)]);
}

int read_reals(void)
{
    while (!clean_file_ended(CONSOLE)) {
        double number;
        if (clean_read_real(CONSOLE, &number))
            show_bits(number);
        else
            clean_print_char('-');
        for (int character = 0; character != '\n';)
            clean_print_char(character = clean_read_char(CONSOLE));
    }
    return 0;
}
