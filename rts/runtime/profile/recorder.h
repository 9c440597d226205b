/* Starts a profiler, and saves what it has found when the program ends. A profiled program links one profiler.
 *
 * The file is a row of little-endian words, which driver/src/profile/file.rs reads:
 *
 *   file     "CleanPrf"; FORMAT_VERSION; kind; the executable's build ID, in 20 bytes; the milliseconds spent in the
 *            program, and in the system; the number of words that follow; samples or censuses
 *   sample   the number of addresses; whether they reach the outermost frame; code addresses, innermost first
 *   census   the bytes allocated so far, in two words; the stack's bytes; the number of rows; rows
 *   row      holder; word 0 of the nodes; for arrays, their elements' descriptor word; nodes; bytes
 *
 * A caller's address lies within its call, and is left out if it is further in too. A sample from before Start has no
 * addresses. A holder is the return address of a frame, or the address of a slot that is not on the stack. It is 0
 * unless the census found more live data than all before it. Word 0 is 0 for what the collection was to make room for.
 */
#pragma once

#include "platform/platform.h"

enum { FORMAT_VERSION = 1 };

typedef enum { TIME_PROFILE = 1, HEAP_PROFILE } ProfileKind;

/* Words for the file. A signal may have them saved at any moment, so a part is complete before it is linked. */
typedef struct Part {
    struct Part *next;
    Word count;
    const Word *words;
} Part;

typedef struct {
    ProfileKind kind;
    /* Takes a part of the Clean stack, from its far end on, that can surely be read. */
    void (*start)(Range stack);
    const Part *first;
} Profiler;

extern const Profiler clean_profiler;
