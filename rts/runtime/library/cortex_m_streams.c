/* The streams of a library on a Cortex-M are the host's clean_write and clean_read, so any C library will do. There are
 * no files. */
#include "interface.h"
#include "platform/stream.h"

#pragma weak clean_write
#pragma weak clean_read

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

#pragma GCC diagnostic ignored "-Wunused-parameter"

Stream *clean_stream_open(const char *name, Mode mode) { return NULL; }
bool clean_stream_close(Stream *stream) { return true; }
void clean_stream_put_back(Stream *stream) {}
bool clean_stream_flush(Stream *stream) { return true; }
bool clean_stream_seek(Stream *stream, int offset, Origin origin) { return false; }
int clean_stream_position(Stream *stream) { return -1; }
bool clean_stream_failed(Stream *stream) { return false; }
const char *clean_stream_error(void) { return "the host refuses"; }
