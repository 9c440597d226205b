/* All that the runtime needs of its platform, apart from streams. */
#pragma once

#include "node.h"
#include "text/real.h"

/* The words from start up to end. */
typedef struct {
    Word *start, *end;
} Range;

INLINE Word range_bytes(Range range) { return (Word)range.end - (Word)range.start; }
INLINE bool contains(Range range, const void *address)
{
    return (Word)address - (Word)range.start < range_bytes(range);
}

/* A board has no command line, and no room for a second collector. The cache and the batch trade memory for speed. */
#ifdef __linux__
enum { IS_BOARD = false, FRAME_CACHE_SITES = 512, ROOT_BATCH = 64 };
#else
enum { IS_BOARD = true, FRAME_CACHE_SITES = 16, ROOT_BATCH = 8 };
#endif

/* Whether to have quicker ways beside those that would do. */
enum { FAVOURS_SPEED = !IS_BOARD };

/* Fails unless the processor has what the program was built for. */
void clean_platform_check_processor(void);

/* Calls `program`, which does not return, on a stack of ab_stack_size bytes whose overflow is reported. */
_Noreturn void clean_platform_run(void (*program)(void));

/* The heap size that this machine can bear. */
Word clean_platform_heap_size(void);

/* `bytes` of memory, or as much as there is. Except on a board, it is zeroed, and costs nothing until it is used. */
Range clean_platform_reserve(Word bytes);

/* Says that the contents of this part of the reservation no longer matter. */
void clean_platform_release(Range range);

/* The processor time used so far. */
Word clean_platform_milliseconds(void);

/* The same for all names of one file. */
typedef struct {
    uint64_t device, number;
} FileIdentity;

/* Fails unless `name` is an ordinary file. */
bool clean_platform_identify(const char *name, FileIdentity *identity);

/* As sprintf with "%.15g", but the text need not end in a null. */
Word clean_platform_format_real(char text[REAL_TEXT_BYTES], double number);
