/* The checks of -gcstress and -gcalways, which only some programs link. */
#pragma once

#include "space.h"

/* Fails unless every node that can be reached is well-formed. */
OPTIONAL void clean_check_graph(void);

OPTIONAL void clean_poison(Range range);

/* Takes what a collection has found. */
OPTIONAL void clean_note_peaks(Word live_bytes, Word stack_bytes);

/* For tests: the most bytes that a collection has found since the last call. */
Word clean_take_peak_live(void);
Word clean_take_peak_stack(void);
