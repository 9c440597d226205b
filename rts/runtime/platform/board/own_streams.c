/* A program that defines stdout need not define the other two streams, which then go the same way. */
#include "board.h"

static int put(char character, FILE *file)
{
    (void)file;
    return putc((unsigned char)character, stdout) == EOF ? _FDEV_ERR : 0;
}

static int get(FILE *file)
{
    (void)file;
    int character = getc(stdout);
    return character == EOF ? _FDEV_EOF : character;
}

static int flush(FILE *file)
{
    (void)file;
    return fflush(stdout);
}

static FILE like_stdout = FDEV_SETUP_STREAM(put, get, flush, _FDEV_SETUP_RW);

REPLACEABLE FILE *const stdin = &like_stdout;
REPLACEABLE FILE *const stderr = &like_stdout;
