/* The C side of real_rounding.icl. */
#include <stdint.h>
#include <string.h>

enum { FRACTION_BITS = 52 };

static uint64_t next(void)
{
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* Half of them have long runs of equal bits, which is where rounding is hard. */
double random_real(int least, int count, int order)
{
    const uint64_t all = (1ull << FRACTION_BITS) - 1;
    uint64_t fraction = next() & all, shift = (uint32_t)next() % FRACTION_BITS;
    uint64_t fractions[] = {0, fraction >> shift, fraction << shift & all, all ^ fraction >> shift};
    uint32_t choice = next() % 8;
    uint64_t bits = choice < 4 ? fractions[choice] : fraction;
    bits |= (uint64_t)(least + (uint32_t)next() % count) << FRACTION_BITS;
    bits |= next() << 63;
    double real;
    memcpy(&real, &bits, sizeof real);
    (void)order;
    return real;
}

/* Every NaN counts the same. */
int mix(int sum, double real)
{
    uint32_t words[2] = {1, 1};
    if (real == real)
        memcpy(words, &real, sizeof words);
    return ((uint32_t)sum * 31 + words[0]) * 33 + words[1];
}
