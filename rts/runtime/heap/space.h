/* Where the heap is. heap.c decides that, and the collectors do the work. */
#pragma once

#include "platform/platform.h"

typedef struct {
    Range whole;     /* no pointer outside it is followed */
    Range survivors; /* of the last collection */
    Range area;      /* for new nodes, which end at clean_machine.heap */
    Word bulk_bytes; /* of the survivors, if they were copied: the long strings and the arrays without pointers */
} Heap;

extern Heap clean_heap;
