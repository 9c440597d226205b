/* The standard streams and files of a board whose debugger or emulator lends it the host's. Without one, output is
 * dropped, input is empty and no file opens. */
#include "board.h"

#include <unistd.h>

/* By their names in "Semihosting for AArch32 and AArch64". */
enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };
/* The modes "r", "w" and "a" of the console give the three standard streams, and are this far apart. */
enum { MODE_STEP = 4 };

/* Each request stops the processor for the debugger, so output goes by lines. */
enum { LINE_BYTES = 64 };

/* From host.S. */
int sys_semihost(int operation, const Word *block);
extern bool clean_host_is_absent;

typedef struct {
    FILE file;
    Word handle;
} Console;

/* Its first three members are the block of a SYS_WRITE. */
static struct {
    Word handle;
    char *start;
    Word length;
    char bytes[LINE_BYTES];
} line;

static int flush(FILE *file)
{
    (void)file;
    line.start = line.bytes;
    bool failed = line.length && sys_semihost(SYS_WRITE, &line.handle) && !clean_host_is_absent;
    line.length = 0;
    return failed ? _FDEV_ERR : 0;
}

static int put(char character, FILE *file)
{
    Word handle = ((Console *)file)->handle;
    if (handle != line.handle)
        flush(file);
    line.handle = handle;
    line.bytes[line.length++] = character;
    return character == '\n' || line.length == LINE_BYTES ? flush(file) : 0;
}

static int get(FILE *file)
{
    unsigned char character;
    flush(file);
    return sys_semihost(SYS_READ, (Word[]){((Console *)file)->handle, (Word)&character, 1}) ? _FDEV_EOF : character;
}

static Console streams[] = {
    {.file = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ)},
    {.file = FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE)},
    {.file = FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE)},
};

REPLACEABLE FILE *const stdin = &streams[STDIN_FILENO].file;
REPLACEABLE FILE *const stdout = &streams[STDOUT_FILENO].file;
REPLACEABLE FILE *const stderr = &streams[STDERR_FILENO].file;

/* It also finds out whether there is a host. That must be known before any fault is reported: within the handler of
 * a hard fault, an unanswered request would lock the processor up. */
void clean_open_console(void)
{
    static const char CONSOLE[] = ":tt";
    for (Word number = 0; number < sizeof streams / sizeof *streams; number++)
        streams[number].handle =
            sys_semihost(SYS_OPEN, (Word[]){(Word)CONSOLE, number * MODE_STEP, sizeof CONSOLE - 1});
}

REPLACEABLE void _exit(int status)
{
    flush(NULL);
    sys_semihost(SYS_EXIT_EXTENDED, (Word[]){APPLICATION_EXIT, status});
    sleep_for_ever();
}

FILE *clean_platform_open(const char *name, const char *mode)
{
    FILE *file = fopen(name, mode);
    if (file)
        setvbuf(file, NULL, _IONBF, 0);
    return file;
}
