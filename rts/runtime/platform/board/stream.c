#include "platform/stream.h"

#include <stdlib.h>

Stream clean_standard_streams[3];

/* The byte in hand goes back first. */
static FILE *file_of(Stream *stream)
{
    FILE *standard = stream == STANDARD_INPUT ? stdin : stream == STANDARD_OUTPUT ? stdout : stderr;
    FILE *file = stream->file ? stream->file : standard;
    if (stream->has_next)
        ungetc((unsigned char)stream->next, file);
    stream->has_next = false;
    return file;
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
    int character = getc(file_of(stream));
    stream->next = character;
    stream->has_next = character != EOF;
}

bool clean_stream_write(Stream *stream, const char *bytes, Word count)
{
    return fwrite(bytes, 1, count, file_of(stream)) == count;
}

bool clean_stream_flush(Stream *stream) { return !fflush(file_of(stream)); }

/* Files have no buffers here. */
bool clean_stream_flush_files(void) { return true; }

bool clean_stream_seek(Stream *stream, int offset, Origin origin) { return !fseek(file_of(stream), offset, origin); }
int clean_stream_position(Stream *stream) { return ftell(file_of(stream)); }
bool clean_stream_scan_real(Stream *stream, double *number) { return fscanf(file_of(stream), "%lg", number) == 1; }
bool clean_stream_failed(Stream *stream) { return ferror(file_of(stream)); }
const char *clean_stream_error(void) { return "the host refuses"; }
void clean_platform_exit(int status) { exit(status); }
