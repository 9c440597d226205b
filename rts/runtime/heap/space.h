/* Where the heap is. heap.c decides that, and the collectors do the work. */
#pragma once

#include "platform/platform.h"

typedef struct {
    Range whole;     /* no pointer outside it is followed */
    Range survivors; /* of the last collection */
    Range area;      /* for new nodes, which end at clean_machine.heap */
} Heap;

extern Heap clean_heap;
