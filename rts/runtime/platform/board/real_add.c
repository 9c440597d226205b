/* Adds Reals without a double-precision unit. Each is its bits, so that it travels in core registers under any ABI.
 *
 * libgcc does the work, except where the exponents are 32 or 33 apart. There it drops a bit that the rounding needs. */
#include "text/real.h"

uint64_t __aeabi_dadd(uint64_t, uint64_t);

enum {
    SIGN_BIT = 63,
    INFINITE = EXPONENT_MASK,
    FIRST_FAULTY_GAP = 32,
    LAST_FAULTY_GAP = 33,
    /* The bits below a significand, which puts its top bit just below the sign's. */
    GUARD_BITS = SIGN_BIT - 1 - FRACTION_BITS,
};

static const uint64_t UNIT = 1ull << FRACTION_BITS, SIGN = 1ull << SIGN_BIT;

INLINE int biased_exponent(uint64_t real) { return real >> FRACTION_BITS & EXPONENT_MASK; }

/* A subnormal number has the scale of the least normal one. */
INLINE int scale(uint64_t real) { return biased_exponent(real) ? biased_exponent(real) : 1; }

INLINE uint64_t widened_digits(uint64_t real)
{
    return (real % UNIT | (biased_exponent(real) ? UNIT : 0)) << GUARD_BITS;
}

/* The lowest bit remembers whether any was lost. */
INLINE uint64_t shift_right(uint64_t bits, int count) { return bits >> count | (bits % (1ull << count) != 0); }

/* For a finite number, and one so much smaller that the exponent changes by one at most. Rounds half to even. */
static __attribute__((noinline)) uint64_t add_smaller(uint64_t large, uint64_t small)
{
    int exponent = scale(large);
    uint64_t part = shift_right(widened_digits(small), exponent - scale(small));
    uint64_t sum = widened_digits(large) + ((large ^ small) & SIGN ? -part : part);
    if (sum & SIGN) {
        sum = shift_right(sum, 1);
        exponent++;
    } else if (!(sum & SIGN >> 1)) {
        sum <<= 1;
        exponent--;
    }
    uint64_t rounded = (sum + (1 << (GUARD_BITS - 1)) - 1 + (sum >> GUARD_BITS & 1)) >> GUARD_BITS;
    /* The top bit of the significand adds to the exponent, and so does a carry out of it. */
    return (large & SIGN) + ((uint64_t)(exponent - 1) << FRACTION_BITS) + (exponent == INFINITE ? UNIT : rounded);
}

uint64_t clean_add_reals(uint64_t first, uint64_t second)
{
    int gap = scale(first) - scale(second), distance = __builtin_abs(gap);
    if (distance < FIRST_FAULTY_GAP || distance > LAST_FAULTY_GAP || scale(gap > 0 ? first : second) == INFINITE)
        return __aeabi_dadd(first, second);
    return gap > 0 ? add_smaller(first, second) : add_smaller(second, first);
}

uint64_t clean_subtract_reals(uint64_t first, uint64_t second) { return clean_add_reals(first, second ^ SIGN); }
