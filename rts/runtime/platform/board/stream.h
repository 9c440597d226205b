/* A stream is one of picolibc's, with a byte of input in hand. */
#pragma once

#include <stdio.h>

typedef struct {
    FILE *file; /* null for the standard streams */
    char next;
    bool has_next;
} Stream;

extern Stream clean_standard_streams[3];

#define STANDARD_INPUT (&clean_standard_streams[0])
#define STANDARD_OUTPUT (&clean_standard_streams[1])
#define STANDARD_ERRORS (&clean_standard_streams[2])

INLINE Bytes buffered_input(Stream *stream) { return (Bytes){&stream->next, &stream->next + stream->has_next}; }
INLINE void consume_input(Stream *stream, Word count) { stream->has_next &= !count; }
INLINE char *claim_output(Stream *stream, Word count) { return (void)stream, (void)count, NULL; }

/* As fopen. */
FILE *clean_platform_open(const char *name, const char *mode);
