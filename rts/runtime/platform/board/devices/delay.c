/* The module Board's delays. They watch SysTick count, so they share it with a program that has started it. */
#include "exit.h"
#include "platform/board/board.h"

#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SYST_CVR REGISTER(0xe000e018)
enum { ENABLE = 1, CLKSOURCE = 1 << 2, LARGEST_RELOAD = 0xffffff };

enum { MILLISECONDS = 1000, MICROSECONDS = 1000 * MILLISECONDS };

/* From the linker script: its address is the board's clock, or 0. */
extern char clean_board_hertz[];

static Word hertz = (Word)clean_board_hertz;

void clean_set_clock(Word speed) { hertz = speed; }

/* It counts in cycles times `per_second`, which needs no division. A wrap that it misses only makes it wait longer. */
static void delay(int amount, Word per_second)
{
    if (!hertz)
        clean_fail("a delay needs the processor's speed: give the board a `clock`, or call setClock");
    if (!(SYST_CSR & ENABLE)) {
        SYST_RVR = LARGEST_RELOAD;
        SYST_CVR = 0;
        SYST_CSR = CLKSOURCE | ENABLE;
    }
    Word before = SYST_CVR;
    for (int64_t left = (int64_t)amount * hertz; left > 0;) {
        Word now = SYST_CVR, cycles = before - now + (now > before ? SYST_RVR + 1 : 0);
        left -= (int64_t)cycles * per_second;
        before = now;
    }
}

void clean_delay_microseconds(int amount) { delay(amount, MICROSECONDS); }
void clean_delay_milliseconds(int amount) { delay(amount, MILLISECONDS); }
