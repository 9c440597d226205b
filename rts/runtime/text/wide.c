#include "wide.h"

/* Powers of ten are a table's entry times a power that fits a word. */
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

/* Rounds down, and is exact for every power in the table. */
static int twos_in_tens(int tens) { return tens * 217706 >> 16; }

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

bool clean_scale(Wide *number, int power)
{
    Word place = power - LEAST_POWER;
    if (place >= POWER_STEP * POWER_STEPS)
        return false;
    Word rest = place % POWER_STEP, zeros = __builtin_clz(POWERS_OF_FIVE[rest]);
    multiply(number, STEPS_OF_TEN[place / POWER_STEP], twos_in_tens(power - rest));
    multiply(number, (uint64_t)(POWERS_OF_FIVE[rest] << zeros) << WORD_BITS, twos_in_tens(rest));
    return true;
}
