/* Streams are picolibc's, so that a program can define its own, and so that Clean's output stays in order with C's. */
#include "platform/stream.h"
#include "board.h"

#include <stdlib.h>

Stream clean_standard_streams[3];

/* The byte in hand goes back first. */
static FILE *file_of(Stream *stream)
{
    if (stream->has_next)
        ungetc((unsigned char)stream->next, stream->file);
    stream->has_next = false;
    return stream->file;
}

Stream *clean_stream_open(const char *name, Mode mode)
{
    static const char STDIO_MODES[MODES][sizeof "r+b"] = {"r", "w", "r+", "rb", "wb", "r+b"};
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
    return !count;
}

bool clean_stream_flush(Stream *stream) { return !fflush(stream->file); }

/* Files have no buffers here. */
bool clean_stream_flush_files(void) { return true; }

bool clean_stream_seek(Stream *stream, int offset, Origin origin) { return !fseek(file_of(stream), offset, origin); }
int clean_stream_position(Stream *stream) { return ftell(file_of(stream)); }
bool clean_stream_failed(Stream *stream) { return ferror((FILE *)stream->file); }
const char *clean_stream_error(void) { return "the host refuses"; }
void clean_platform_exit(int status) { exit(status); }
