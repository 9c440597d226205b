/* Reads the frame maps that codegen-thumb2's abi::frame_map describes. */
#pragma once

#include "node.h"

/* A place in a group. */
typedef struct {
    const uint8_t *group;
    Word bit;
} Cursor;

typedef struct {
    Word words;
    Word return_slot;
    Word mapped; /* so many slots have a bit at `pointers` */
    Cursor pointers;
    const uint8_t *tree; /* more pointers, in a deep frame; else null */
} FrameLayout;

/* Finds the layout of the frame that waits at a return address. */
void clean_frame_layout(Word resume, FrameLayout *layout);

/* Takes at most 25. */
Word clean_read_bits(Cursor *cursor, Word count);

/* Nothing in a table is aligned. */
INLINE Word word_at(const uint8_t *bytes)
{
    typedef Word __attribute__((aligned(1))) Unaligned;
    return *(const Unaligned *)bytes;
}
