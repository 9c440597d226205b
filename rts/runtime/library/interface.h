/* Clean inside a C program. */
#ifndef CLEAN_THUMB_LIBRARY_H
#define CLEAN_THUMB_LIBRARY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives Clean its memory, and gives 0 if that is enough. A further call starts afresh.
 * On Linux `memory` may be null, and then the defaults hold, as they do if this is never called. */
int clean_init(void *memory, size_t bytes);

/* Collects garbage now, which puts off the next pause. */
void clean_collect_now(void);

/* The host may define the rest. */

/* Hears of a failure, on the caller's stack, once Clean has given up the call. If it returns, so does that call, with
 * zero. It may as well exit, reset, longjmp or end its task, but not out of a call of Clean that still runs. */
void clean_failed(const char *message);

#ifndef __linux__
/* Takes what Clean writes to standard output (1) and standard error (2). Without it, that is dropped. */
void clean_write(int stream, const char *bytes, size_t count);

/* Waits for a byte of standard input, and gives a negative number at the end. Without it, there is none. */
int clean_read(void);
#endif

#ifdef __cplusplus
}
#endif

#endif
