/* A board whose streams are a UART or the program's own asks nothing of a debugger. It has no files. */
#include "board.h"

#include <unistd.h>

void clean_open_console(void) {}

REPLACEABLE void _exit(int status)
{
    (void)status;
    sleep_for_ever();
}

FILE *clean_platform_open(const char *name, const char *mode)
{
    (void)name, (void)mode;
    return NULL;
}
