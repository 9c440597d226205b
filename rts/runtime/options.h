/* The options have upstream's meanings, and its names after `clean_`. The `toolchain` files have them without that,
 * so that the options object of clm can set them. */
#pragma once

#include "node.h"

extern Word clean_heap_size, clean_ab_stack_size, clean_flags, clean_heap_size_multiple, clean_initial_heap_size;

enum { MULTIPLE_UNIT = 256 }; /* the clean_heap_size_multiple that stands for 1 */

enum {
    FLAG_BASIC_ONLY = 1,
    FLAG_REPORT_HEAP = 2,
    FLAG_REPORT_STACK = 4,
    FLAG_REPORT_TIME = 8,
    FLAG_NO_RESULT = 16,
    FLAG_COMPACT = 64,
    FLAG_FIXED_OPTIONS = 8192,
    FLAG_STRESS = 32768,
    FLAG_ALWAYS = 65536, /* only with FLAG_STRESS */
};

/* A runtime that is compiled for one program may know its flags, and so leave out what they do not ask for. */
#ifdef FIXED_FLAGS
INLINE bool has_flag(Word flag) { return (FIXED_FLAGS)&flag; }
#else
INLINE bool has_flag(Word flag) { return clean_flags & flag; }
#endif

/* Takes the runtime's flags off the command line. */
void clean_read_options(int count, char **arguments);
