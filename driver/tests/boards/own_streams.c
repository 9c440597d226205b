/* Streams on the LM3S6965's first UART, in capitals, that wait for a flush, and an exit that resets the board. */
#include <ctype.h>
#include <stdio.h>

#define UART_DATA (*(volatile unsigned *)0x4000c000)
#define AIRCR (*(volatile unsigned *)0xe000ed0c)
#define REQUEST_RESET 0x05fa0004

static char packet[256];
static size_t count;

static int flush(FILE *file)
{
    (void)file;
    for (size_t i = 0; i < count; i++)
        UART_DATA = packet[i];
    count = 0;
    return 0;
}

static int put(char character, FILE *file)
{
    packet[count++] = toupper(character);
    return count == sizeof packet ? flush(file) : 0;
}

static FILE uart = FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE);
FILE *const stdout = &uart;

void _exit(int status)
{
    count = 0;
    printf("status %d\n", status);
    fflush(stdout);
    for (;;)
        AIRCR = REQUEST_RESET;
}
