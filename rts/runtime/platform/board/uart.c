/* The standard streams of a board that runs by itself: all three are one UART, which is polled. There are no files.
 * The UART_ macros come from the board's description. */
#include "platform/stream.h"

#include <unistd.h>

#define REGISTER(address) (*(volatile Word *)(address))

/* Before other constructors, which may print. */
__attribute__((constructor(101))) static void set_up(void)
{
    static const struct {
        Word address, value;
    } WRITES[] = {UART_SETUP};
    for (const __typeof__(*WRITES) *write = WRITES; write != WRITES + sizeof WRITES / sizeof *WRITES; write++) {
        REGISTER(write->address) = write->value;
        __asm__ volatile("dsb"); /* a clock that this turns on must run before the next write */
    }
}

static void await(Word mask, Word value)
{
    while ((REGISTER(UART_STATUS) & mask) != value)
        continue;
}

static int put(char character, FILE *file)
{
    (void)file;
    await(UART_WRITABLE);
    REGISTER(UART_DATA) = (unsigned char)character;
    return 0;
}

static int get(FILE *file)
{
    (void)file;
    await(UART_READABLE);
    return (unsigned char)REGISTER(UART_DATA);
}

static FILE uart = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);

FILE *const stdin = &uart, *const stdout = &uart, *const stderr = &uart;

/* There is nothing to return to. */
void _exit(int status)
{
    (void)status;
    for (;;)
        __asm__ volatile("wfi");
}

FILE *clean_platform_open(const char *name, const char *mode)
{
    (void)name, (void)mode;
    return NULL;
}
