/* Finds the roots. They reach the collector in batches, so that a deep stack does not cost a call for each. */
#include "roots.h"
#include "frame_map.h"
#include "machine.h"

Word clean_caf_list;

/* Where Clean code returns to C. The frame there starts with the `frame` and `resume` of the Clean code further out. */
void clean_return_to_c(void);

/* The cache holds the frames whose pointers fit a mask. */
enum { MASK_SLOTS = WORD_BITS, SLOTS_AT_ONCE = MASK_SLOTS / 2 };

typedef struct {
    Word resume;
    Word pointers;
    Word return_slot;
    Word words;
} Site;

static Site cache[FRAME_CACHE_SITES];

typedef struct {
    Range range;
    RootVisitor *visit;
    Site uncached;
} Walk;

static __attribute__((noinline)) void visit_slots(const Walk *walk, Word *slots, Word count)
{
    for (Node *slot = (Node *)slots; count; count--, slot++)
        if (contains(walk->range, *slot)) {
            Node *root = slot;
            walk->visit(&root, &root + 1);
        }
}

/* Visits the pointers among so many slots below `end`, by a branch of a tree that is in `record`. */
static void visit_branch(const Walk *walk, const uint8_t *record, Word branch, Word slots, Word *end)
{
    if (slots == LEAF_SLOTS) {
        for (; branch; branch &= branch - 1)
            visit_slots(walk, end - 1 - __builtin_ctz(branch), 1);
    } else if (branch) {
        record -= branch;
        for (Word half = 0; half < 2; half++, end -= slots / 2)
            visit_branch(walk, record, word_at(record + half * WORD), slots / 2, end);
    }
}

/* Fills `site`, or else visits the slots beyond the mask and gives a site that holds for this frame alone. */
static __attribute__((noinline)) Site *look_up(Walk *walk, Site *site, Word *frame, Word resume)
{
    FrameLayout layout;
    clean_frame_layout(resume, &layout);
    Word root = layout.tree ? word_at(layout.tree + WORD) : 0, mask = 0;
    if (root) {
        site = &walk->uncached;
        visit_branch(walk, layout.tree, root, word_at(layout.tree), frame + layout.words);
    }
    for (Word slot = 0; slot < layout.mapped; slot += SLOTS_AT_ONCE) {
        Word bits = clean_read_bits(&layout.pointers, least(layout.mapped - slot, SLOTS_AT_ONCE));
        if (slot < MASK_SLOTS) {
            mask |= bits << slot;
            continue;
        }
        for (; bits; bits &= bits - 1) {
            site = &walk->uncached;
            visit_slots(walk, frame + slot + __builtin_ctz(bits), 1);
        }
    }
    *site = (Site){resume, mask, layout.return_slot, layout.words};
    return site;
}

/* Gives the far end of the last frame. */
static __attribute__((noinline)) Word *visit_stack(Walk *walk)
{
    Node *batch[ROOT_BATCH + MASK_SLOTS], **next = batch;
    Range range = walk->range;
    Word *frame = clean_machine.frame, resume = clean_machine.resume;
    for (;;) {
        Site *site = &cache[resume / 2 % FRAME_CACHE_SITES];
        if (UNLIKELY(site->resume != resume)) {
            if (resume == (Word)clean_return_to_c) {
                resume = frame[1];
                if (!resume)
                    break;
                frame = (Word *)frame[0];
                continue;
            }
            site = look_up(walk, site, frame, resume);
        }
        for (Word mask = site->pointers; mask; mask &= mask - 1) {
            Node *slot = (Node *)frame + __builtin_ctz(mask);
            if (contains(range, *slot))
                *next++ = slot;
        }
        resume = frame[site->return_slot];
        frame += site->words;
        if (UNLIKELY(next >= batch + ROOT_BATCH)) {
            walk->visit(batch, next);
            next = batch;
        }
    }
    walk->visit(batch, next);
    return frame;
}

Word clean_visit_roots(Range range, RootVisitor *visit)
{
    Walk walk;
    walk.range = range;
    walk.visit = visit;
    for (Word caf = clean_caf_list; caf; caf = AT(Word, caf, CAF_LINK))
        if (!IS_LIBRARY || AT(int32_t, caf, CAF_STATE) != CAF_WITHOUT_POINTERS)
            visit_slots(&walk, (Word *)(caf + CAF_FIELDS), AT(Word, caf, CAF_STATE));
    for (const Held *held = clean_held; held; held = held->outer)
        visit_slots(&walk, (Word *)held->slots, held->count);
    return range_bytes((Range){clean_machine.frame, visit_stack(&walk)});
}

void clean_forget_roots(void)
{
    for (; clean_caf_list; clean_caf_list = AT(Word, clean_caf_list, CAF_LINK))
        *(Word *)(clean_caf_list + CAF_STATE) = 0;
    clean_held = NULL;
}
