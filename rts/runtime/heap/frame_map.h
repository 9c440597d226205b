/* Reads the frame maps that codegen-thumb2's abi::frame_map describes. */
#pragma once

#include "node.h"

enum { MORE_DIGITS = 1 << DIGIT_BITS };

/* Says which of so many slots hold pointers, counting down from a frame's high end. */
typedef struct {
    Word slots;
    Word number; /* for LEAF_SLOTS, a bit for each; for more, 0 or the bytes from `record` back to the halves */
    const uint8_t *record;
} Branch;

typedef struct {
    Word words;
    Word return_slot;
    const uint8_t *pointers; /* a number of any length, with a bit for each slot */
    Branch older;            /* more pointers, in a deep frame */
} FrameLayout;

/* The layout of the frame that waits at a return address. */
FrameLayout clean_frame_layout(Word resume);

/* Gives the two halves of a branch that is neither empty nor a leaf. */
void clean_split_branch(const Branch *branch, Branch halves[2]);
