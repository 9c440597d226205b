/* A stream is a FILE, whose buffer Clean and C share. These pointers into it are part of glibc's ABI, since
 * getc_unlocked and putc_unlocked are macros that move them. */
#pragma once

#include <stdio.h>
#include <sys/single_threaded.h>

typedef FILE Stream;

#define STANDARD_INPUT stdin
#define STANDARD_OUTPUT stdout
#define STANDARD_ERRORS stderr

INLINE Bytes buffered_input(Stream *stream) { return (Bytes){stream->_IO_read_ptr, stream->_IO_read_end}; }
INLINE void consume_input(Stream *stream, Word count) { stream->_IO_read_ptr += count; }
INLINE void share_input(Stream *stream) { (void)stream; }

/* A stream that is unbuffered, or buffered by lines, shows no room. Nor does any if another thread may write or flush,
 * since only the C library's functions take its lock. */
INLINE char *output_room(Stream *stream, Word count)
{
    char *start = stream->_IO_write_ptr;
    return UNLIKELY(stream->_IO_write_end - start <= (ptrdiff_t)count || !__libc_single_threaded) ? NULL : start;
}

INLINE void commit_output(Stream *stream, char *end) { stream->_IO_write_ptr = end; }
