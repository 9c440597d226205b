/* Makes SysTick interrupt the program every few hundred instructions, at varying distances. Its handler wipes what
 * lies below the stack pointer, where nothing may be live. */
#include <stdint.h>
#include <stdio.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)

enum { RUN_AND_INTERRUPT = 7, LEAST_CYCLES = 200, CYCLES_SPREAD = 97, WIPED_WORDS = 8 };

static volatile unsigned ticks;

void SysTick_Handler(void)
{
    volatile uint32_t stack[WIPED_WORDS] __attribute__((unused));
    for (int i = 0; i < WIPED_WORDS; i++)
        stack[i] = UINT32_MAX;
    SYST_RVR = LEAST_CYCLES + ++ticks % CYCLES_SPREAD;
}

__attribute__((constructor)) static void start(void)
{
    SYST_RVR = LEAST_CYCLES;
    SYST_CSR = RUN_AND_INTERRUPT;
}

__attribute__((destructor)) static void report(void) { fprintf(stderr, "%u", ticks); }
