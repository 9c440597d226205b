/* What a walk of a graph has yet to do: a stack of nodes, which the collector sees, and a stack of other words.
 *
 * All but the bottom of each is a list of segments in the heap. So a walk takes no C stack for its depth, -h bounds
 * it, and it may use the room of the nodes that it has left behind. Pushing may collect.
 */
#pragma once

#include "machine.h"

typedef enum { NODES, WORDS, STACKS } Stack;

enum { SEGMENT_SLOTS = 16, SEGMENT_BELOW = FIELDS, SEGMENT_FIRST_SLOT };

/* The members up to the bottom of the nodes are held. */
typedef struct {
    Node node;         /* the one at hand */
    Node tops[STACKS]; /* null while the bottom is the top */
    Word bottoms[STACKS][SEGMENT_SLOTS];
    Word depths[STACKS];
    Held held;
} Walk;

void clean_start_walk(Walk *walk, Node node);
INLINE void end_walk(const Walk *walk) { let_go(&walk->held); }

/* Gives the slot, which must be filled at once. */
Word *clean_push(Walk *walk, Stack stack);

Word clean_pop(Walk *walk, Stack stack);

/* Pushes the node at hand. */
void clean_push_node(Walk *walk);

/* Pushes the fields from `first` up to `end` of the node at hand or its element, each on its stack, the last first. */
void clean_push_fields(Walk *walk, int index, Word first, Word end, Word pointers);

INLINE void push_word(Walk *walk, Word word) { *clean_push(walk, WORDS) = word; }
