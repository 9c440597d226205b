/* What the heap tells the heap profiler, which only a profiled program links. */
#pragma once

#include "node.h"

/* Directly after a collection, with the bytes allocated since the one before, and those that it is to make room for.
 * It changes nothing in the heap. */
OPTIONAL void clean_take_census(Word allocated_bytes, Word stack_bytes, Word needed_bytes);

/* The most that may be allocated before the next collection. */
OPTIONAL Word clean_bytes_until_census(void);
