/* What fscanf makes of "%lg". picolibc's ignores all but the first 17 digits, so its last bit may be wrong.
 *
 * The number is multiplied or divided by 16, in decimal, until its whole part just fits 64 bits, and is rounded once.
 * Digits for which there is no room are dropped on the way. That never takes the number below a tie that it was above,
 * since there is room for every tie, so it is enough to remember whether any of them was not zero. */
#include "platform/stream.h"
#include "text/real.h"
#include "whole.h"

#include <math.h>
#include <string.h>

enum { DECIMAL = 10, HEXADECIMAL = 16, HEXADECIMAL_BITS = 4 };

/* A whole part with so many digits has more bits than a Real, and no more than 64. No step jumps over both. */
enum { FEWEST_WHOLE_DIGITS = 18, MOST_WHOLE_DIGITS = 19 };

/* A tie in hexadecimal is short, but in decimal its trailing zeros would take room. So only the first digits are kept:
 * a number with this many limbs has over 64 bits. */
enum { HEXADECIMAL_LIMBS = 6 };

/* With an exponent past these, any digits give zero or infinity. */
enum { LEAST_TENS = -1200, MOST_TENS = 400, LARGEST_EXPONENT = 100000000 };

/* The smallest Real is two to this power. */
enum { LEAST_TWOS = 1 - EXPONENT_BIAS - FRACTION_BITS };

/* whole * 10^tens * 2^twos, and a little more if it is inexact. */
typedef struct {
    int tens, twos;
    bool is_inexact;
    Whole whole;
} Number;

/* A terminal reports its end only once. */
typedef struct {
    Stream *stream;
    bool has_ended;
} Input;

/* Takes the next character if in lower case it lies in this range, and gives its place there. Otherwise gives -1. */
static int take_among(Input *input, char first, char last)
{
    Stream *stream = input->stream;
    if (!stream->has_next && !input->has_ended)
        clean_stream_refill(stream);
    input->has_ended = !stream->has_next;
    char next = stream->next >= 'A' && stream->next <= 'Z' ? stream->next - 'A' + 'a' : stream->next;
    if (input->has_ended || next < first || next > last)
        return -1;
    consume_input(stream, 1);
    return next - first;
}

static bool take(Input *input, char character) { return take_among(input, character, character) >= 0; }

static bool take_word(Input *input, const char *word)
{
    while (*word && take(input, *word))
        word++;
    return !*word;
}

static int take_digit(Input *input, Word base)
{
    int letter = base == HEXADECIMAL ? take_among(input, 'a', 'f') : -1;
    return letter < 0 ? take_among(input, '0', '9') : DECIMAL + letter;
}

/* Gives whether it is a minus. */
static bool take_sign(Input *input) { return !take(input, '+') && take(input, '-'); }

static int take_exponent(Input *input)
{
    bool is_negative = take_sign(input);
    int exponent = 0;
    for (int next; (next = take_digit(input, DECIMAL)) >= 0;)
        exponent = exponent < LARGEST_EXPONENT ? exponent * DECIMAL + next : exponent;
    return is_negative ? -exponent : exponent;
}

/* Gives whether there was a digit. */
static bool take_number(Input *input, Number *number)
{
    bool has_digit = take(input, '0'), is_fraction = false;
    Word base = has_digit && take(input, 'x') ? HEXADECIMAL : DECIMAL;
    int places = 0;
    has_digit &= base == DECIMAL;
    for (;;) {
        is_fraction = is_fraction || take(input, '.');
        int next = take_digit(input, base);
        if (next < 0)
            break;
        has_digit = true;
        if (number->whole.length < (base == DECIMAL ? MOST_LIMBS : HEXADECIMAL_LIMBS)) {
            multiply_and_add(&number->whole, base, next);
            places -= is_fraction;
        } else {
            number->is_inexact |= next != 0;
            places += !is_fraction;
        }
    }
    int exponent = has_digit && take(input, base == DECIMAL ? 'e' : 'p') ? take_exponent(input) : 0;
    if (base == DECIMAL)
        number->tens = exponent + places;
    else
        number->twos = exponent + places * HEXADECIMAL_BITS;
    return has_digit;
}

/* The factor is less than a limb. */
static void multiply(Number *number, Word factor)
{
    Whole *whole = &number->whole;
    if (whole->length == MOST_LIMBS) {
        number->is_inexact |= whole->limbs[0] != 0;
        memmove(whole->limbs, whole->limbs + 1, --whole->length * sizeof *whole->limbs);
        number->tens += LIMB_DIGITS;
    }
    multiply_and_add(whole, factor, 0);
}

/* Of a number that is not zero. */
static int count_whole_digits(const Number *number)
{
    int digits = number->whole.length * LIMB_DIGITS;
    while (!digit(&number->whole, digits - 1))
        digits--;
    return digits + number->tens;
}

/* Gives the whole part, once `twos` is such that it has all the bits that count. */
static uint64_t scale(Number *number)
{
    number->tens = number->tens < LEAST_TENS ? LEAST_TENS : number->tens > MOST_TENS ? MOST_TENS : number->tens;
    while (count_whole_digits(number) > MOST_WHOLE_DIGITS) {
        multiply(number, LIMB / HEXADECIMAL);
        number->tens -= LIMB_DIGITS;
        number->twos += HEXADECIMAL_BITS;
    }
    while (count_whole_digits(number) < FEWEST_WHOLE_DIGITS) {
        multiply(number, HEXADECIMAL);
        number->twos -= HEXADECIMAL_BITS;
    }
    uint64_t whole_part = 0;
    for (int place = MOST_WHOLE_DIGITS; place--;)
        whole_part = whole_part * DECIMAL + digit(&number->whole, place - number->tens);
    for (int place = 0; place < -number->tens; place++)
        number->is_inexact |= digit(&number->whole, place) != 0;
    return whole_part;
}

/* Rounds half to even. */
static double nearest_real(Number *number)
{
    uint64_t bits = number->whole.length ? scale(number) : 0;
    bool half = false;
    while (bits && (bits >> (FRACTION_BITS + 1) || number->twos < LEAST_TWOS)) {
        number->is_inexact |= half;
        half = bits & 1;
        bits >>= 1;
        number->twos++;
    }
    if (number->twos < LEAST_TWOS || !(bits || half))
        return 0;
    if (number->twos - LEAST_TWOS >= EXPONENT_MASK - 1)
        return INFINITY;
    bits += half && (number->is_inexact || bits & 1);
    /* The significand's top bit adds one to the exponent, or two if the rounding has carried. */
    bits += (uint64_t)(number->twos - LEAST_TWOS) << FRACTION_BITS;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static bool scan_magnitude(Input *input, double *magnitude)
{
    if (take(input, 'n')) {
        *magnitude = NAN;
        return take_word(input, "an");
    }
    if (take(input, 'i')) {
        *magnitude = INFINITY;
        return take_word(input, "nf") && (!take(input, 'i') || take_word(input, "nity"));
    }
    Number number = {0};
    bool has_digit = take_number(input, &number);
    *magnitude = nearest_real(&number);
    return has_digit;
}

bool clean_stream_scan_real(Stream *stream, double *number)
{
    Input *input = &(Input){.stream = stream};
    while (take(input, ' ') || take_among(input, '\t', '\r') >= 0)
        continue;
    bool is_negative = take_sign(input);
    double magnitude;
    if (!scan_magnitude(input, &magnitude))
        return false;
    *number = is_negative ? -magnitude : magnitude;
    return true;
}
