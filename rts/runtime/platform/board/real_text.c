/* What printf makes of "%.15g". Every program that prints its result needs this, and picolibc's takes 8k of flash and
 * rounds twice. Here the number is written out exactly, as a whole number times a power of ten, and rounded once. */
#include "platform/platform.h"
#include "whole.h"

#include <string.h>

/* A limb times five times this still fits a word. */
enum { FACTOR_LIMIT = 1 << 16 };

/* Makes `whole` the digits of a finite number, and gives the place of its units. */
static int expand(Whole *whole, uint64_t fraction, int exponent)
{
    whole->length = 0;
    multiply_and_add(whole, 1, exponent != 0);
    for (Word bit = 0; bit < FRACTION_BITS; bit++, fraction <<= 1)
        multiply_and_add(whole, 2, fraction >> (FRACTION_BITS - 1) & 1);
    int twos = (exponent ? exponent : 1) - EXPONENT_BIAS - FRACTION_BITS;
    for (int left = twos < 0 ? -twos : twos; left;) {
        Word factor = 1;
        for (; left && factor < FACTOR_LIMIT; left--)
            factor *= twos < 0 ? 5 : 2;
        multiply_and_add(whole, factor, 0);
    }
    return twos < 0 ? -twos : 0;
}

/* Rounds half to even. Gives the place of the first digit, which is `units` for zero. */
static int round_digits(const Whole *whole, int units, char digits[PRECISION])
{
    int first = whole->length ? whole->length * LIMB_DIGITS : units;
    while (whole->length && !digit(whole, first))
        first--;
    int dropped = first - PRECISION;
    Word breaks_tie = digit(whole, dropped + 1) % 2;
    for (int place = 0; place < dropped; place++)
        breaks_tie |= digit(whole, place);
    bool carry = digit(whole, dropped) + (breaks_tie != 0) > 5;
    for (int i = PRECISION; i--;) {
        Word sum = digit(whole, first - i) + carry;
        carry = sum == 10;
        digits[i] = carry ? '0' : '0' + sum;
    }
    digits[0] += carry;
    return first + carry;
}

Word clean_platform_format_real(char text[REAL_TEXT_BYTES], double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint64_t fraction = bits % (1ull << FRACTION_BITS);
    int exponent = bits >> FRACTION_BITS & EXPONENT_MASK;
    char *end = text;
    if ((int64_t)bits < 0)
        *end++ = '-';
    if (exponent == EXPONENT_MASK) {
        memcpy(end, fraction ? "nan" : "inf", sizeof "inf");
        return end + strlen("inf") - text;
    }
    Whole whole;
    char digits[PRECISION];
    int units = expand(&whole, fraction, exponent), first = round_digits(&whole, units, digits);
    return clean_lay_out_real(end, digits, first - units) - text;
}
