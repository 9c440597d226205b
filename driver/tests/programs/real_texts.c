/* Prints the runtime's texts of many Reals: each power of two, numbers near a tie, and random bits. */
#include <math.h>
#include <stdint.h>
#include <string.h>

void clean_print_real(double number);
void clean_print_char(int character);

static void show(double number)
{
    clean_print_real(number);
    clean_print_char('\n');
}

static double from_bits(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

int show_reals(void)
{
    static const double EDGES[] = {0,
                                   1e-5,
                                   1e-4,
                                   9.9999999999999995e-5,
                                   0.1,
                                   100,
                                   1e14,
                                   1e15,
                                   999999999999999.5,
                                   100000000000000.5,
                                   100000000000001.5,
                                   1e22,
                                   1e100,
                                   INFINITY,
                                   NAN};
    for (unsigned i = 0; i < sizeof EDGES / sizeof *EDGES; i++) {
        show(EDGES[i]);
        show(-EDGES[i]);
    }
    for (int exponent = -1074; exponent < 1024; exponent++)
        show(ldexp(1, exponent));
    show(from_bits(0x001fffffffffffff)); /* has the most digits */
    uint64_t state = 1;
    for (int i = 0; i < 2000; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        show(from_bits(state));
        show((int32_t)(state >> 32) / 65536.0);
    }
    return 0;
}
