/* Streams on the LM3S6965's first UART, in capitals, and an exit that resets the board. */
#include <ctype.h>
#include <stdio.h>

#define UART_DATA (*(volatile unsigned *)0x4000c000)
#define AIRCR (*(volatile unsigned *)0xe000ed0c)
#define REQUEST_RESET 0x05fa0004

static int put(char character, FILE *file)
{
    (void)file;
    UART_DATA = toupper(character);
    return 0;
}

static FILE uart = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &uart;

void _exit(int status)
{
    printf("status %d\n", status);
    for (;;)
        AIRCR = REQUEST_RESET;
}
