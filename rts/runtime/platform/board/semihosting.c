/* The standard streams and files of a board whose debugger or emulator lends it the host's. */
#include "platform/stream.h"

#include <semihost.h>
#include <unistd.h>

/* Each request stops the processor for the debugger, so output goes by lines. */
enum { LINE_BYTES = 64 };

typedef struct {
    FILE file;
    uint8_t mode, length;
    bool is_open;
    int handle;
    char *line;
} Console;

static int handle_of(Console *stream)
{
    if (!stream->is_open)
        stream->handle = sys_semihost_open(":tt", stream->mode);
    stream->is_open = true;
    return stream->handle;
}

static int flush(FILE *file)
{
    Console *stream = (Console *)file;
    Word length = stream->length;
    stream->length = 0;
    return length && sys_semihost_write(handle_of(stream), stream->line, length) ? _FDEV_ERR : 0;
}

static int put(char character, FILE *file)
{
    Console *stream = (Console *)file;
    stream->line[stream->length++] = character;
    return character == '\n' || stream->length == LINE_BYTES ? flush(file) : 0;
}

static int get(FILE *file)
{
    unsigned char character;
    fflush(stdout);
    return sys_semihost_read(handle_of((Console *)file), &character, 1) ? _FDEV_EOF : character;
}

static char output_line[LINE_BYTES], error_line[LINE_BYTES];

#define WRITER FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE)

static Console input = {.file = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ), .mode = SH_OPEN_R};
static Console output = {.file = WRITER, .mode = SH_OPEN_W, .line = output_line};
static Console errors = {.file = WRITER, .mode = SH_OPEN_A, .line = error_line};

FILE *const stdin = &input.file, *const stdout = &output.file, *const stderr = &errors.file;

void _exit(int status)
{
    fflush(stdout);
    fflush(stderr);
    sys_semihost_exit_extended(status);
}

FILE *clean_platform_open(const char *name, const char *mode)
{
    FILE *file = fopen(name, mode);
    if (file)
        setvbuf(file, NULL, _IONBF, 0);
    return file;
}
