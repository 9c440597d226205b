/* The streams of a library on a Cortex-M are the host's clean_write and clean_read, so any C library will do. There are
 * no files. */
#include "interface.h"
#include "platform/stream.h"

#include <stdlib.h>
#include <string.h>

#pragma weak clean_write
#pragma weak clean_read

enum { LONGEST_REAL = 64 };

Stream clean_standard_streams[3];

bool clean_stream_write(Stream *stream, const char *bytes, Word count)
{
    if (clean_write)
        clean_write(stream - clean_standard_streams, bytes, count);
    return true;
}

void clean_stream_refill(Stream *stream)
{
    int character = clean_read ? clean_read() : -1;
    stream->next = character;
    stream->has_next = character >= 0;
}

static bool next_is_among(Stream *stream, const char *characters)
{
    if (!stream->has_next)
        clean_stream_refill(stream);
    return stream->has_next && stream->next && strchr(characters, stream->next);
}

typedef struct {
    Word length;
    char bytes[LONGEST_REAL + 1];
} Token;

/* Past the token's room, it only counts. */
static bool take(Stream *stream, Token *token, const char *characters)
{
    if (!next_is_among(stream, characters))
        return false;
    if (token->length++ < LONGEST_REAL)
        token->bytes[token->length - 1] = stream->next;
    stream->has_next = false;
    return true;
}

/* Only in decimal. */
bool clean_stream_scan_real(Stream *stream, double *number)
{
    Token token = {0};
    while (next_is_among(stream, " \t\n\v\f\r"))
        stream->has_next = false;
    take(stream, &token, "+-");
    while (take(stream, &token, "0123456789"))
        continue;
    if (take(stream, &token, "."))
        while (take(stream, &token, "0123456789"))
            continue;
    if (take(stream, &token, "eE")) {
        take(stream, &token, "+-");
        while (take(stream, &token, "0123456789"))
            continue;
    }
    char *end;
    *number = strtod(token.bytes, &end);
    return end != token.bytes && token.length <= LONGEST_REAL;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

Stream *clean_stream_open(const char *name, Mode mode) { return NULL; }
bool clean_stream_close(Stream *stream) { return true; }
bool clean_stream_flush(Stream *stream) { return true; }
bool clean_stream_seek(Stream *stream, int offset, Origin origin) { return false; }
int clean_stream_position(Stream *stream) { return -1; }
bool clean_stream_failed(Stream *stream) { return false; }
const char *clean_stream_error(void) { return "the host refuses"; }
