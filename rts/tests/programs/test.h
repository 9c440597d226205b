/* What the test programs share. Each defines run_test, which may allocate and collect. */
#pragma once

#include "exit.h"
#include "heap/heap.h"
#include "heap/stress.h"
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : clean_fail("%s:%d: %s", __FILE__, __LINE__, #condition))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The descriptor word of a label, and the header of a thunk. */
#define HOLDING(label, count)                                                                                          \
    ({                                                                                                                 \
        extern const char label[];                                                                                     \
        (Word) label + TAG + ARITY_STRIDE *(count);                                                                    \
    })
#define CODE(label)                                                                                                    \
    ({                                                                                                                 \
        extern void label(void);                                                                                       \
        (Word) label;                                                                                                  \
    })

/* Calls a routine that follows the Clean convention. */
#define CALL(code, ...) clean_enter((Word)(Word[7]){__VA_ARGS__}, code, CODE(spread_arguments))

#define NIL ((Node)(CORE(NIL) - TAG + STATIC_NODE))

extern char **global_argv;

static inline Word below(Word bound) { return rand() % bound; }

/* Collects unless this many words are free. */
static inline void reserve(Word words)
{
    if (clean_machine.heap + words >= clean_machine.heap_limit)
        clean_collect_for(words * WORD);
}

/* These take reserved words. */

static inline Node allocate(Word words) { return (clean_machine.heap += words) - words; }

#define MAKE(...)                                                                                                      \
    ((Node)memcpy(allocate(COUNT(((Word[]){__VA_ARGS__}))), (Word[]){__VA_ARGS__}, sizeof((Word[]){__VA_ARGS__})))

static inline Node make_string(const char *bytes, Word length)
{
    Node string = MAKE(CORE(STRING), length);
    memcpy(memset(allocate(words_for(length)), rand(), words_for(length) * WORD), bytes, length);
    return string;
}
