#include "real.h"
#include "wide.h"

#include <string.h>

/* A link that asks for this gets the file, and still drops its code if the program prints no Real. */
const char clean_has_quick_reals = true;

/* Rounds down, and is exact for every exponent of a double. */
static int tens_in_twos(int twos) { return twos * 78913 >> 18; }

/* Fills the places with digits, from the last. */
static void write_digits(char *start, char *end, Word number)
{
    for (; end != start; number /= 10)
        *--end = '0' + number % 10;
}

static void spell(char digits[PRECISION], uint64_t whole)
{
    enum { LOW_DIGITS = 8, LOW_LIMIT = 100000000, RECIPROCAL_SHIFT = 26 };
    const uint64_t RECIPROCAL = 0xabcc77118461cefd; /* of LOW_LIMIT, times 2^(64 + RECIPROCAL_SHIFT), rounded up */
    Word high = high_product(whole, RECIPROCAL) >> RECIPROCAL_SHIFT;
    write_digits(digits, digits + PRECISION - LOW_DIGITS, high);
    write_digits(digits + PRECISION - LOW_DIGITS, digits + PRECISION, (Word)whole - high * LOW_LIMIT);
}

char *clean_format_real_quickly(char text[REAL_TEXT_BYTES], double number)
{
    const uint64_t TOO_MANY_DIGITS = 1000000000000000, TOP_BIT = 1ull << (WIDE_BITS - 1);
    uint64_t bits, whole;
    memcpy(&bits, &number, sizeof bits);
    if (bits & TOP_BIT)
        *text++ = '-';
    if (!(bits & ~TOP_BIT)) {
        *text = '0';
        return text + 1;
    }
    /* The estimate may be one too low. That of a subnormal, infinity or NaN is past the table. */
    int twos = (int)(bits >> FRACTION_BITS & EXPONENT_MASK) - EXPONENT_BIAS, tens = tens_in_twos(twos);
    for (;; tens++) {
        Wide wide = {bits << (WIDE_BITS - 1 - FRACTION_BITS) | TOP_BIT, twos - (WIDE_BITS - 1)};
        if (!clean_scale(&wide, PRECISION - 1 - tens) || !(whole = round_off(wide.significand, -wide.exponent)))
            return NULL;
        if (whole < TOO_MANY_DIGITS)
            break;
    }
    char digits[PRECISION];
    spell(digits, whole);
    return clean_lay_out_real(text, digits, tens);
}
