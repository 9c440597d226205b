/* The C functions that random programs call. oracle/foreign.rs has a model of each. */
#include <stdarg.h>

enum { INT = 1, STRING, CHARS, WRITTEN_CHARS, INTS, WRITTEN_INTS, KIND_BITS = 3 };
enum { LONGEST_REVERSED = 64 };

typedef struct {
    unsigned length;
    unsigned char bytes[LONGEST_REVERSED];
} Reversed;

#ifndef __linux__
/* A board's C library lacks it. */
unsigned htonl(unsigned word) { return __builtin_bswap32(word); }
#endif

static unsigned mix(unsigned sum, unsigned word) { return sum * 31 + word; }
static unsigned length_of(const unsigned char *bytes) { return ((const unsigned *)bytes)[-1]; }

static unsigned absorb_bytes(unsigned sum, unsigned char *bytes, int writes)
{
    unsigned length = length_of(bytes);
    sum = mix(sum, length);
    for (unsigned i = 0; i < length; i++)
        sum = mix(sum, bytes[i]);
    if (writes)
        bytes[sum % length] = sum;
    return sum;
}

static unsigned absorb_ints(unsigned sum, unsigned *ints, int writes)
{
    unsigned length = ints[-2];
    sum = mix(sum, length);
    for (unsigned i = 0; i < length; i++)
        sum = mix(sum, ints[i]);
    if (writes)
        ints[sum % length] = sum;
    return sum;
}

/* Gives a checksum of its arguments, which `kinds` lists from its low bits up. All are words, which a variadic
 * function receives like any other, so one function serves for every such signature. */
unsigned absorb(unsigned kinds, ...)
{
    va_list arguments;
    va_start(arguments, kinds);
    unsigned sum = 0;
    for (; kinds; kinds >>= KIND_BITS) {
        unsigned kind = kinds % (1 << KIND_BITS);
        if (kind == INT)
            sum = mix(sum, va_arg(arguments, unsigned));
        else if (kind == STRING)
            sum = absorb_bytes(sum, (unsigned char *)(va_arg(arguments, unsigned *) + 1), 0);
        else if (kind == CHARS || kind == WRITTEN_CHARS)
            sum = absorb_bytes(sum, va_arg(arguments, unsigned char *), kind == WRITTEN_CHARS);
        else
            sum = absorb_ints(sum, va_arg(arguments, unsigned *), kind == WRITTEN_INTS);
    }
    va_end(arguments);
    return sum;
}

/* Has Reals among its parameters, and further results. */
double weigh(double first, const unsigned char *bytes, unsigned number, double second, unsigned *mixed, double *weight)
{
    *mixed = number ^ length_of(bytes);
    *weight = 0;
    for (unsigned i = 0; i < length_of(bytes); i++)
        *weight += bytes[i];
    return first - second;
}

/* Gives the last bytes of a string, backwards. */
const Reversed *reversed(const unsigned *string)
{
    static Reversed result;
    const unsigned char *end = (const unsigned char *)(string + 1) + *string;
    result.length = *string < LONGEST_REVERSED ? *string : LONGEST_REVERSED;
    for (unsigned i = 0; i < result.length; i++)
        result.bytes[i] = *--end;
    return &result;
}
