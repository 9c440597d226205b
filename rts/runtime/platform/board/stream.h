/* A stream on a Cortex-M has no buffer, but for a byte of input in hand. */
#pragma once

typedef struct {
    void *file; /* picolibc's FILE; a library has none */
    char next;
    bool has_next;
    bool has_lost_output; /* of which picolibc's ferror knows nothing */
} Stream;

extern Stream clean_standard_streams[3];

#define STANDARD_INPUT (&clean_standard_streams[0])
#define STANDARD_OUTPUT (&clean_standard_streams[1])
#define STANDARD_ERRORS (&clean_standard_streams[2])

void clean_stream_put_back(Stream *stream);

INLINE Bytes buffered_input(Stream *stream) { return (Bytes){&stream->next, &stream->next + stream->has_next}; }
INLINE void consume_input(Stream *stream, Word count) { stream->has_next &= !count; }
INLINE void share_input(Stream *stream) { clean_stream_put_back(stream); }
INLINE char *output_room(Stream *stream, Word count) { return (void)stream, (void)count, NULL; }
INLINE void commit_output(Stream *stream, char *end) { (void)stream, (void)end; }
