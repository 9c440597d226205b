/* The copying collector. copy.c starts it, and copy_loop.S has its loop, which calls on copy_cases.c. */
#pragma once

/* Offsets in the Copier. */
#define COPIER_FROM 0
#define COPIER_TO 8
#define COPIER_FREE 12
#define COPIER_RUNS 16
#define COPIER_RECORD_ARRAYS 20
#define COPIER_MARKS 24
#define COPIER_HAS_MARKS 28

/* A mark stands for two words, which is the least size of an argument block. */
#define MARK_SHIFT 3

#ifndef __ASSEMBLER__
#include "space.h"

#include <limits.h>

enum { BYTES_PER_MARK_BYTE = CHAR_BIT << MARK_SHIFT };

/* Written over a node that has been copied, and whose fields are yet to be visited. */
typedef struct Pending {
    Node copy;
    struct Pending *next;
    Word *end;
} Pending;

typedef struct {
    Range from;
    Range to; /* ends at the next free word */
    Pending *runs, *record_arrays;
    uint8_t *marks; /* by addresses; set for each copied block that starts with an unboxed word */
    bool has_marks;
} Copier;

extern Copier clean_copier;

/* Copies all that these slots lead to. */
void clean_copy_roots(Node **slots, Node **end);

/* Copies what is live in `from` to `to`, where the survivors then are, and gives the stack's size. The marks, for the
 * whole heap, come directly after it, and are clear before and after. */
Word clean_copy(Range from, Word *to);
#endif
