#include "real.h"
#include "wide.h"

#include <string.h>

enum { MOST_DIGITS = 19 }; /* that are sure to fit 64 bits */

INLINE const char *parse_digits(const char *text, const char *end, uint64_t *number)
{
    for (; text != end && (Word)(*text - '0') < 10; text++)
        *number = *number * 10 + (Word)(*text - '0');
    return text;
}

INLINE const char *parse_sign(const char *text, const char *end, bool *is_negative)
{
    *is_negative = text != end && *text == '-';
    return text + (*is_negative || (text != end && *text == '+'));
}

static bool is_letter(char character, char lower_case) { return (character | ('a' - 'A')) == lower_case; }

/* Takes the text after the letter. */
static const char *parse_exponent(const char *text, const char *end, int *power)
{
    enum { MOST_EXPONENT_DIGITS = 3 };
    bool is_negative;
    uint64_t magnitude = 0;
    const char *start = parse_sign(text, end, &is_negative), *stop = parse_digits(start, end, &magnitude);
    if (stop == start || stop - start > MOST_EXPONENT_DIGITS)
        return NULL;
    *power += is_negative ? -(int)magnitude : (int)magnitude;
    return stop;
}

static bool to_binary(uint64_t whole, int power, double *number)
{
    int zeros = __builtin_clzll(whole);
    Wide wide = {whole << zeros, -zeros};
    uint64_t significand = clean_scale(&wide, power) ? round_off(wide.significand, WIDE_BITS - 1 - FRACTION_BITS) : 0;
    /* The significand's top bit adds one to the exponent, or two if the rounding has carried. */
    uint64_t bits = ((uint64_t)(wide.exponent + WIDE_BITS - 1 + EXPONENT_BIAS - 1) << FRACTION_BITS) + significand;
    memcpy(number, &bits, sizeof bits);
    return significand;
}

const char *clean_parse_real_quickly(const char *text, const char *end, double *number)
{
    bool is_negative;
    uint64_t whole = 0;
    const char *start = parse_sign(text, end, &is_negative);
    text = parse_digits(start, end, &whole);
    int digits = text - start, power = 0;
    if (text != end && *text == '.') {
        start = text + 1;
        text = parse_digits(start, end, &whole);
        power = start - text;
        digits -= power;
    }
    if (text != end && is_letter(*text, 'e'))
        text = parse_exponent(text + 1, end, &power);
    bool may_be_hexadecimal = text && text != end && is_letter(*text, 'x');
    if (!text || text == end || may_be_hexadecimal || !digits || digits > MOST_DIGITS)
        return NULL;
    double magnitude = 0;
    if (whole && !to_binary(whole, power, &magnitude))
        return NULL;
    *number = is_negative ? -magnitude : magnitude;
    return text;
}
