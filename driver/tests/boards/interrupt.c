/* `fire` raises interrupt 5, and tells how often HANDLER has run. That takes WORDS of stack. */
#include "case.h"

#define REGISTER(address) (*(volatile unsigned *)(address))
#define NVIC_ISER REGISTER(0xe000e100)
#define NVIC_ISPR REGISTER(0xe000e200)

static volatile int runs;

void HANDLER(void)
{
    volatile int words[WORDS];
    for (int i = WORDS; i--;)
        words[i] = 1;
    runs += words[0];
}

int fire(void)
{
    NVIC_ISER = NVIC_ISPR = 1 << 5;
    __asm__ volatile("dsb; isb" : : : "memory");
    return runs;
}
