/* The heap, as the rest of the runtime sees it. */
#pragma once

#include "platform/platform.h"

extern Word clean_collector_milliseconds;

/* Takes memory from the platform, as the options ask. */
void clean_open_heap(void);

/* Makes do with this memory, whatever it holds. Gives false if it is too small for anything. */
bool clean_open_heap_in(Range memory);

/* Forgets all that points into the heap, without touching it or Clean's stack. No Clean code may be waiting. */
void clean_forget_heap(void);

/* After that, makes the same memory a heap again. */
void clean_empty_heap(void);

/* Fails as for a full heap if not even an empty one holds so many bytes. */
void clean_require_fit(Word bytes);

/* These need clean_machine filled in, and may move every node that is not held. */

/* Collects, so that `needed` bytes, which are whole words, fit below the limit. */
void clean_collect_for(Word needed);

/* Room for a node, which must be complete before the next collection if anything points at it. */
Node clean_allocate(Word words);
