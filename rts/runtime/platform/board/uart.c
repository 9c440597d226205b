/* The standard streams of a board that runs by itself: all three are one UART, which is polled.
 * The UART_ macros come from the board's description. */
#include "board.h"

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

REPLACEABLE FILE *const stdin = &uart;
REPLACEABLE FILE *const stdout = &uart;
REPLACEABLE FILE *const stderr = &uart;
