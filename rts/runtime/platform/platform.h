/* All that the runtime needs of its platform, apart from streams. */
#pragma once

#include "node.h"
#include "text/real.h"
#include "tuning.h"

/* The words from start up to end. */
typedef struct {
    Word *start, *end;
} Range;

INLINE Word range_bytes(Range range) { return (Word)range.end - (Word)range.start; }
INLINE bool contains(Range range, const void *address)
{
    return (Word)address - (Word)range.start < range_bytes(range);
}

/* Fails unless the processor has what the program was built for. */
void clean_platform_check_processor(void);

/* Calls `program`, which does not return, on a stack of clean_ab_stack_size bytes whose overflow is reported. */
_Noreturn void clean_platform_run(void (*program)(void));

/* The heap size that this machine can bear. */
Word clean_platform_heap_size(void);

/* `bytes` of memory, or as much as there is. Except on a board, it is zeroed, and costs nothing until it is used. */
Range clean_platform_reserve(Word bytes);

/* Gives the whole reservation back. A board has no such function. */
void clean_platform_unreserve(void);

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
