#include "walk.h"
#include "heap.h"

/* To the collector, a segment is a thunk. Its header points just after one of these. */
static const int32_t SEGMENT_ARITIES[STACKS] = {
    [NODES] = 1 + SEGMENT_SLOTS,
    [WORDS] = 1 + SEGMENT_SLOTS + UNBOXED_FACTOR * SEGMENT_SLOTS,
};

void clean_start_walk(Walk *walk, Node node)
{
    *walk = (Walk){.node = node};
    hold(&walk->held, &walk->node, offsetof(Walk, bottoms[NODES][SEGMENT_SLOTS]) / WORD);
}

static void add_segment(Walk *walk, Stack stack)
{
    Node segment = clean_allocate(SEGMENT_FIRST_SLOT + SEGMENT_SLOTS);
    segment[HEADER] = (Word)&SEGMENT_ARITIES[stack] - THUNK_ARITY + THUMB_BIT;
    segment[SEGMENT_BELOW] = (Word)walk->tops[stack];
    for (Word slot = 0; slot < SEGMENT_SLOTS; slot++)
        segment[SEGMENT_FIRST_SLOT + slot] = 0;
    walk->tops[stack] = segment;
}

INLINE Word *slot_at(Walk *walk, Stack stack, Word depth)
{
    return (walk->tops[stack] ? walk->tops[stack] + SEGMENT_FIRST_SLOT : walk->bottoms[stack]) + depth % SEGMENT_SLOTS;
}

INLINE bool starts_segment(Word depth) { return depth % SEGMENT_SLOTS == 0 && depth; }

Word *clean_push(Walk *walk, Stack stack)
{
    Word depth = walk->depths[stack]++;
    if (starts_segment(depth))
        add_segment(walk, stack);
    return slot_at(walk, stack, depth);
}

Word clean_pop(Walk *walk, Stack stack)
{
    Word depth = --walk->depths[stack], *slot = slot_at(walk, stack, depth), word = *slot;
    *slot = 0;
    if (starts_segment(depth))
        walk->tops[stack] = (Node)walk->tops[stack][SEGMENT_BELOW];
    return word;
}

void clean_push_node(Walk *walk)
{
    Word *slot = clean_push(walk, NODES);
    *slot = (Word)walk->node;
}

void clean_push_fields(Walk *walk, int index, Word first, Word end, Word pointers)
{
    while (end-- > first) {
        Word *slot = clean_push(walk, end < pointers ? NODES : WORDS);
        *slot = *clean_field(walk->node, index, end);
    }
}
