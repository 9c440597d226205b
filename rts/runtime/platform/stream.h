/* The platform's streams, which keep what Clean and C read and write in order. None of this can fail the program.
 *
 * The platform's own header defines Stream, the pointers STANDARD_INPUT, STANDARD_OUTPUT and STANDARD_ERRORS, and:
 *
 *   Bytes buffered_input(Stream *)            what has arrived and is not yet consumed, which may be nothing
 *   void consume_input(Stream *, Word count)  drops the first of those bytes
 *   void share_input(Stream *)                lets C read what is left of them
 *   char *output_room(Stream *, Word count)   where so many bytes can be put, or else null
 *   void commit_output(Stream *, char *end)   counts that room as written, once it is filled up to there
 */
#pragma once

#include "node.h"

typedef struct {
    const char *start, *end;
} Bytes;

#ifdef __linux__
#include "linux_stream.h"
#else
#include "board/stream.h"
#endif

typedef enum { READ_TEXT, WRITE_TEXT, APPEND_TEXT, READ_DATA, WRITE_DATA, APPEND_DATA, MODES } Mode;
typedef enum { FROM_START, FROM_HERE, FROM_END, ORIGINS } Origin;

/* Gives null if it cannot. To append, the file must exist; it opens at its start, and may be written anywhere. */
Stream *clean_stream_open(const char *name, Mode mode);

/* Those that give a truth tell whether they succeeded. */
bool clean_stream_close(Stream *stream);
bool clean_stream_write(Stream *stream, const char *bytes, Word count);
bool clean_stream_flush(Stream *stream);
bool clean_stream_flush_files(void);
bool clean_stream_seek(Stream *stream, int offset, Origin origin);

/* Negative if there is none, or none that fits. */
int clean_stream_position(Stream *stream);

/* With no input buffered: waits for some, or for the end. */
void clean_stream_refill(Stream *stream);

/* As fscanf with "%lg". */
bool clean_stream_scan_real(Stream *stream, double *number);

/* Whether any read or write has gone wrong. */
bool clean_stream_failed(Stream *stream);

/* Why the last operation went wrong. */
const char *clean_stream_error(void);

/* Lets C write what it has left, and ends the program. */
_Noreturn void clean_platform_exit(int status);
