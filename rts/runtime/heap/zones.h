/* The heap's reservation where it may be copied, and which of its pages are in memory. It is laid out in two ways:
 *
 *   copying     | survivors ...        | area ...             | ... or survivors     | marks |
 *   compacting  | survivors | area ...                 | bits |
 *
 * Copying moves the survivors between the outer zones, so that the area is reused in place. Survivors and area
 * together stay within half of the ceiling, which leaves room for all of them to survive.
 *
 * A page costs about as much to get from the system as to copy, so pages that fall out of use are kept for a while,
 * but only as long as all pages, with those that the next collection may touch, stay within the ceiling.
 *
 * A program that is kept small links none of this, and so no copying collector.
 */
#pragma once

#include "space.h"

/* Sets clean_heap.whole for a heap of this many bytes, or as many as the system gives, and gives that ceiling. */
OPTIONAL Word clean_reserve_zones(Word bytes);

/* The most bytes that survivors and area may take while the heap is copied. */
INLINE Word copy_capacity(Word ceiling) { return ceiling / 2 - ceiling / 64; }

/* Copies what is live to the other outer zone, and gives the stack's size. */
OPTIONAL Word clean_copy_to_other_zone(void);

/* After a collection, prepares for the given collector, and gives the place of the area. */
OPTIONAL Word *clean_arrange_zones(bool copies);

/* Before a compaction: notes the pages that it will touch. */
OPTIONAL void clean_note_compaction(void);

/* Once the area is open: gives back the pages that must go, or that have long been idle. */
OPTIONAL void clean_trim_zones(void);
