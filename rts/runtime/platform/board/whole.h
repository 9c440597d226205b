/* Whole numbers in decimal, large enough to hold any Real exactly. */
#pragma once

#include "node.h"

/* A Real, or the tie between two, has no more significant digits than 2^54 * 5^1075. */
enum { LIMB = 10000, LIMB_DIGITS = 4, MOST_DIGITS = 768 };

/* Those digits need not start at the start of a limb, and a multiplication may add one more. */
enum { MOST_LIMBS = MOST_DIGITS / LIMB_DIGITS + 2 };

typedef struct {
    int length;
    uint16_t limbs[MOST_LIMBS]; /* the least significant first */
} Whole;

static inline void multiply_and_add(Whole *whole, Word factor, Word carry)
{
    for (int i = 0; i < whole->length || carry; i++) {
        if (i == whole->length)
            whole->limbs[whole->length++] = 0;
        carry += whole->limbs[i] * factor;
        whole->limbs[i] = carry % LIMB;
        carry /= LIMB;
    }
}

/* Places count from the last digit. There are zeros on both sides. */
static inline Word digit(const Whole *whole, int place)
{
    Word limb = (Word)place / LIMB_DIGITS < (Word)whole->length ? whole->limbs[place / LIMB_DIGITS] : 0;
    for (Word skipped = (Word)place % LIMB_DIGITS; skipped; skipped--)
        limb /= 10;
    return limb % 10;
}
