/* From reset to main. The C library's own start-up code is not used: what it asks of a linker script differs from one
 * version to the next. */
#include "board.h"
#include "platform/stream.h"

#include <picotls.h>
#include <stdlib.h>
#include <string.h>

/* Without an address, it counts down from `value`. Without a mask, it writes. Else it waits for `value` under the mask.
 */
typedef struct {
    Word address, mask, value;
} Step;

typedef void Constructor(void);

/* From the linker script. */
extern const Step clean_processor_steps[], clean_board_steps[], clean_steps_end[];
extern Constructor *const clean_constructors_start[], *const clean_constructors_end[];
extern char __bss_start[], __bss_size[], __data_start[], __data_source[], __data_size[], __tls_base[];

/* CMSIS's name for a vendor's code that sets up the clocks. */
__attribute__((weak)) void SystemInit(void);

int main(int count, char **arguments);

/* The processor's steps turn the floating-point unit on. */
#pragma GCC target("general-regs-only")

static void take(const Step *step)
{
    if (!step->address)
        for (Word left = step->value; left; left--)
            __asm__ volatile("");
    else if (!step->mask)
        REGISTER(step->address) = step->value;
    else
        while ((REGISTER(step->address) & step->mask) != step->value)
            continue;
    __asm__ volatile("dsb; isb" : : : "memory"); /* a clock or unit that this turns on must run before the next step */
}

static __attribute__((noinline)) void take_all(const Step *step, const Step *end)
{
    while (step != end)
        take(step++);
}

/* A fault can be reported once the console is open. */
_Noreturn void clean_boot(void)
{
    take_all(clean_processor_steps, clean_board_steps);
    memset(__bss_start, 0, (size_t)__bss_size);
    memcpy(__data_start, __data_source, (size_t)__data_size);
    _set_tls(__tls_base);
    clean_open_console();
    STANDARD_INPUT->file = stdin;
    STANDARD_OUTPUT->file = stdout;
    STANDARD_ERRORS->file = stderr;
    take_all(clean_board_steps, clean_steps_end);
    if (SystemInit)
        SystemInit();
    for (Constructor *const *constructor = clean_constructors_start; constructor != clean_constructors_end;)
        (*constructor++)();
    exit(main(0, NULL));
}
