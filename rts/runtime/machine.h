/* The state of Clean code that waits for C, and the way from C into Clean. */
#pragma once

#include "node.h"

/* Valid while Clean code waits for C that may collect. The members are in the order of their registers. */
typedef struct {
    Word *heap;
    Word *heap_limit;
    Word *frame; /* the low end of the innermost Clean frame */
    Word resume; /* the address at which that frame waits, or 0 if there is none */
} Machine;

extern Machine clean_machine;

/* Calls Clean code with two arguments, and gives its first result. */
Word clean_enter(Word first, Word second, Word code);

/* May collect, which moves every node that is not held. */
INLINE Node evaluate(Node node)
{
    return is_evaluated(node[HEADER]) ? node : (Node)clean_enter((Word)node, 0, node[HEADER]);
}

/* Nodes that C holds across collections. A slot may be null. */
typedef struct Held {
    struct Held *outer;
    Node *slots;
    Word count;
} Held;

extern Held *clean_held;

INLINE void hold(Held *held, Node *slots, Word count)
{
    *held = (Held){clean_held, slots, count};
    clean_held = held;
}

INLINE void let_go(const Held *held) { clean_held = held->outer; }
