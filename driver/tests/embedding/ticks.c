/* SysTick's handler calls Clean while the main program does, under picolibc's start-up code. */
#include "libexports.h"

#include <stdio.h>

#define SYST_CSR (*(volatile unsigned *)0xe000e010)
#define SYST_RVR (*(volatile unsigned *)0xe000e014)

enum { RUN_AND_INTERRUPT = 7, WANTED = 300 };

static char memory[8 * 1024];
static volatile int refusals, answers, wrong;

void clean_failed(const char *message) { (void)message, refusals++; }

int host_callback(int n) { return total(n); }

void arm_systick_isr(void)
{
    int before = refusals, result = total(7);
    answers += refusals == before;
    wrong += result != (refusals == before ? 21 : 0);
    SYST_RVR = 20000 + (refusals + answers) % 97;
}

int main(void)
{
    if (clean_init(memory, sizeof memory))
        return 1;
    SYST_RVR = 20000;
    SYST_CSR = RUN_AND_INTERRUPT;
    while (refusals < WANTED || answers < WANTED) {
        wrong += total(70) != 210 || around(70) != 265;
        for (volatile int idle = 0; idle < 2000; idle++)
            continue;
    }
    SYST_CSR = 0;
    printf("%d wrong\n", wrong);
    return 0;
}
