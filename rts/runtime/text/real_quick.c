/* Converts between binary and decimal by one multiplication with a 64-bit power of ten, as Eisel and Lemire do.
 *
 * The product has at least 11 bits more than the result, and is off by less than ERROR_BOUND in its last place. So it
 * rounds as the exact value does, unless those bits are that close to a half. Such a number is left to the caller.
 */
#include "real.h"

#include <string.h>

/* A significand with its top bit set, times two to the power of `exponent`. */
typedef struct {
    uint64_t significand;
    int exponent;
} Wide;

enum { WIDE_BITS = 64, MOST_DIGITS = 19 };

/* Rounding the power is off by 1 part in 2^64, and each of two truncations by 4. */
enum { ERROR_BOUND = 10 };

/* Powers of ten are a table's entry times a power that fits a word. No Real that they reach is subnormal. */
enum { LEAST_POWER = -112, POWER_STEP = 14, POWER_STEPS = 16 };

static const uint64_t STEPS_OF_TEN[POWER_STEPS] = {
    0xf64335bcf065d37d, 0xaefae51477a06b04, 0xf8a95fcf88747d94, 0xb0af48ec79ace837,
    0xfb158592be068d2f, 0xb267ed1940f1c61c, 0xfd87b5f28300ca0e, 0xb424dc35095cd80f,
    0x8000000000000000, 0xb5e620f480000000, 0x813f3978f8940984, 0xb7abc627050305ae,
    0x82818f1281ed44a0, 0xb975d6b6ee39e437, 0x83c7088e1aab65db, 0xbb445da9ca61281f,
};

static const uint32_t POWERS_OF_FIVE[POWER_STEP] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125,
};

/* Both round down, and are exact for every exponent that they are used on. */
static int twos_in_tens(int tens) { return tens * 217706 >> 16; }
static int tens_in_twos(int twos) { return twos * 78913 >> 18; }

INLINE uint64_t high_product(uint64_t left, uint64_t right)
{
    uint32_t left_low = left, left_high = left >> WORD_BITS, right_low = right, right_high = right >> WORD_BITS;
    uint64_t first = (uint64_t)left_high * right_low + ((uint64_t)left_low * right_low >> WORD_BITS);
    uint64_t second = (uint64_t)left_low * right_high + (uint32_t)first;
    return (uint64_t)left_high * right_high + (first >> WORD_BITS) + (second >> WORD_BITS);
}

/* Takes the significand of a factor whose top bit counts two to the power of `exponent`. */
INLINE void multiply(Wide *number, uint64_t factor, int exponent)
{
    number->significand = high_product(number->significand, factor);
    number->exponent += exponent + 1;
    if ((int64_t)number->significand >= 0) {
        number->significand <<= 1;
        number->exponent--;
    }
}

/* Multiplies by a power of ten, unless that is past the table. */
static bool scale(Wide *number, int power)
{
    Word place = power - LEAST_POWER;
    if (place >= POWER_STEP * POWER_STEPS)
        return false;
    Word rest = place % POWER_STEP, zeros = __builtin_clz(POWERS_OF_FIVE[rest]);
    multiply(number, STEPS_OF_TEN[place / POWER_STEP], twos_in_tens(power - rest));
    multiply(number, (uint64_t)(POWERS_OF_FIVE[rest] << zeros) << WORD_BITS, twos_in_tens(rest));
    return true;
}

/* Rounds away the low bits, of which there are fewer than 32. Gives 0 if that is too close to call. */
INLINE uint64_t round_off(uint64_t significand, Word bits)
{
    Word half = 1 << (bits - 1), dropped = (Word)significand & (2 * half - 1);
    return dropped - half + ERROR_BOUND <= 2 * ERROR_BOUND ? 0 : (significand >> bits) + (dropped > half);
}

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
        if (!scale(&wide, PRECISION - 1 - tens) || !(whole = round_off(wide.significand, -wide.exponent)))
            return NULL;
        if (whole < TOO_MANY_DIGITS)
            break;
    }
    char digits[PRECISION];
    spell(digits, whole);
    return clean_lay_out_real(text, digits, tens);
}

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
    uint64_t significand = scale(&wide, power) ? round_off(wide.significand, WIDE_BITS - 1 - FRACTION_BITS) : 0;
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
