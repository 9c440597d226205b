/* What all parts of the runtime share: the state of waiting Clean code, the options, and failures. */
#pragma once

#include "node.h"

#include <stddef.h>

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

/* The options have upstream's names and meanings, so that the options object of clm or cpm can set them. */
extern Word heap_size, ab_stack_size, flags, heap_size_multiple, initial_heap_size;

enum { MULTIPLE_UNIT = 256 }; /* the heap_size_multiple that stands for 1 */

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

/* Takes the runtime's flags off the command line. */
void clean_read_options(int count, char **arguments);

/* Flushes the output, reports on standard error in the manner of printf, and exits as a failure. */
_Noreturn void clean_fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Flushes the output and exits, with the program's return code if it set one. */
_Noreturn void clean_exit(int status);

/* Standard output has just refused a write. */
_Noreturn void clean_output_failed(void);

_Noreturn void clean_division_error(void);
