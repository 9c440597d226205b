/* What the files of the board's platform share. The driver's linker script lays RAM out like this:
 *
 *   | the stack | static data | Clean's heap | C's heap |
 *
 * The program and its interrupt handlers share the stack. It grows towards the addresses below RAM, where the processor
 * is told to refuse writes, so nothing that overflows it can reach data.
 */
#pragma once

#include "node.h"

#include <stdio.h>

#define REGISTER(address) (*(volatile Word *)(address))

/* The program may define it instead. */
#define REPLACEABLE __attribute__((weak))

/* From the linker script. */
extern Word clean_stack_start[], clean_stack_end[], clean_heap_start[], clean_heap_end[];

/* Comes before any use of the standard streams. */
void clean_open_console(void);

/* As fopen. */
FILE *clean_platform_open(const char *name, const char *mode);

/* That of the handler that runs, or 0. */
INLINE Word exception_number(void)
{
    Word number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    return number;
}

enum { FIRST_INTERRUPT = 16 };

/* Where a program ends when there is nothing to return to. Interrupts are still served. */
INLINE _Noreturn void sleep_for_ever(void)
{
    for (;;)
        __asm__ volatile("wfi");
}
