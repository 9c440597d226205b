/* Converts between binary and decimal by one multiplication with a 64-bit power of ten, as Eisel and Lemire do.
 *
 * The product has at least 11 bits more than the result, and is off by less than ERROR_BOUND in its last place. So it
 * rounds as the exact value does, unless those bits are that close to a half. Such a number is left to the caller.
 */
#pragma once

#include "node.h"

/* A significand with its top bit set, times two to the power of `exponent`. */
typedef struct {
    uint64_t significand;
    int exponent;
} Wide;

enum { WIDE_BITS = 64 };

/* Rounding the power is off by 1 part in 2^64, and each of two truncations by 4. */
enum { ERROR_BOUND = 10 };

INLINE uint64_t high_product(uint64_t left, uint64_t right)
{
    uint32_t left_low = left, left_high = left >> WORD_BITS, right_low = right, right_high = right >> WORD_BITS;
    uint64_t first = (uint64_t)left_high * right_low + ((uint64_t)left_low * right_low >> WORD_BITS);
    uint64_t second = (uint64_t)left_low * right_high + (uint32_t)first;
    return (uint64_t)left_high * right_high + (first >> WORD_BITS) + (second >> WORD_BITS);
}

/* Multiplies by a power of ten, unless that is past the table. No Real within its reach is subnormal. */
bool clean_scale(Wide *number, int power);

/* Rounds away the low bits, of which there are fewer than 32. Gives 0 if that is too close to call. */
INLINE uint64_t round_off(uint64_t significand, Word bits)
{
    Word half = 1 << (bits - 1), dropped = (Word)significand & (2 * half - 1);
    return dropped - half + ERROR_BOUND <= 2 * ERROR_BOUND ? 0 : (significand >> bits) + (dropped > half);
}
