/* Streams are picolibc's, so that a program can define its own, and so that Clean's output stays in order with C's. */
#include "platform/stream.h"
#include "board.h"

#include <stdlib.h>

Stream clean_standard_streams[3];

/* Under semihosting, picolibc's "r+" makes a file that is missing. */
static bool exists(const char *name)
{
    FILE *file = clean_platform_open(name, "r");
    return file && !fclose(file);
}

Stream *clean_stream_open(const char *name, Mode mode)
{
    static const char STDIO_MODES[MODES][sizeof "r+b"] = {"r", "w", "r+", "rb", "wb", "r+b"};
    if ((mode == APPEND_TEXT || mode == APPEND_DATA) && !exists(name))
        return NULL;
    Stream *stream = calloc(1, sizeof *stream);
    if (stream && (stream->file = clean_platform_open(name, STDIO_MODES[mode])))
        return stream;
    free(stream);
    return NULL;
}

bool clean_stream_close(Stream *stream)
{
    bool closed = !fclose(stream->file);
    free(stream);
    return closed;
}

void clean_stream_refill(Stream *stream)
{
    int character = getc(stream->file);
    stream->next = character;
    stream->has_next = character != EOF;
}

bool clean_stream_write(Stream *stream, const char *bytes, Word count)
{
    while (count && putc((unsigned char)*bytes++, stream->file) != EOF)
        count--;
    if (count)
        stream->has_lost_output = true;
    return !count;
}

bool clean_stream_flush(Stream *stream) { return !fflush(stream->file) && !stream->has_lost_output; }

/* Files have no buffers here. */
bool clean_stream_flush_files(void) { return true; }

/* Only standard input, which has no position: picolibc's ftell and fseek do not count such a byte. */
void clean_stream_put_back(Stream *stream)
{
    if (stream == STANDARD_INPUT && stream->has_next) {
        ungetc((unsigned char)stream->next, stream->file);
        stream->has_next = false;
    }
}

int clean_stream_position(Stream *stream) { return ftell(stream->file) - stream->has_next; }

/* Semihosting takes any number for a position, so only a good one is passed on. */
bool clean_stream_seek(Stream *stream, int offset, Origin origin)
{
    int here = clean_stream_position(stream), base = origin == FROM_HERE ? here : 0, target;
    stream->has_next = false;
    if (origin == FROM_END)
        base = fseek(stream->file, 0, SEEK_END) ? -1 : ftell(stream->file);
    bool is_position = base >= 0 && !__builtin_add_overflow(base, offset, &target) && target >= 0;
    return !fseek(stream->file, is_position ? target : here, SEEK_SET) && is_position;
}

bool clean_stream_failed(Stream *stream) { return stream->has_lost_output || ferror((FILE *)stream->file); }
const char *clean_stream_error(void) { return "the host refuses"; }

/* picolibc's exit flushes no stream that a program defines. */
void clean_platform_exit(int status)
{
    fflush(stdout);
    fflush(stderr);
    exit(status);
}
