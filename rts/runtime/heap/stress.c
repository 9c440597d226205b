/* The checks find their way with memory of their own, and change nothing in the heap. */
#include "stress.h"
#include "exit.h"
#include "finalizers.h"
#include "machine.h"
#include "roots.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A word of these is no header, and as a pointer it leads to the kernel's addresses. */
enum { POISON = 0xf7 };

extern const char __executable_start[], _edata[];

static struct {
    uint8_t *seen; /* a bit for each word of the survivors, and then of the area */
    Node *pending;
    Word count;
} check;

void clean_poison(Range range) { memset(range.start, POISON, range_bytes(range)); }

static Word peak_live, peak_stack;

void clean_note_peaks(Word live_bytes, Word stack_bytes)
{
    peak_live = greatest(peak_live, live_bytes);
    peak_stack = greatest(peak_stack, stack_bytes);
}

static Word take(Word *peak)
{
    Word bytes = *peak;
    *peak = 0;
    return bytes;
}

Word clean_take_peak_live(void) { return take(&peak_live); }
Word clean_take_peak_stack(void) { return take(&peak_stack); }

static Range allocated(void) { return (Range){clean_heap.area.start, clean_machine.heap}; }

static void require(bool holds, const void *address, const char *complaint)
{
    if (!holds)
        clean_fail("-gcstress: 0x%x %s", (Word)address, complaint);
}

/* Tells whether this is the first time. */
static bool see(Word *object, Word words)
{
    bool survived = contains(clean_heap.survivors, object);
    Range home = survived ? clean_heap.survivors : allocated();
    require((Word)object % WORD == 0 && contains(home, object), object, "is reachable, but not allocated");
    require(words <= (Word)(home.end - object), object, "reaches past what is allocated");
    Word index = object - home.start + (survived ? 0 : range_bytes(clean_heap.survivors) / WORD);
    bool is_new = !(check.seen[index / CHAR_BIT] >> index % CHAR_BIT & 1);
    check.seen[index / CHAR_BIT] |= 1 << index % CHAR_BIT;
    return is_new;
}

static void check_slot(Node *slot)
{
    if (contains(clean_heap.whole, *slot) && see(*slot, 1))
        check.pending[check.count++] = *slot;
    require(((Word)*slot ^ POISON * (UINTPTR_MAX / UINT8_MAX)) != 0, slot, "holds poison");
}

/* A root may be forged, but marking takes an unaligned word in a node for its header. */
static void check_field(Node *slot)
{
    check_slot(slot);
    require((Word)*slot % WORD == 0, slot, "holds an unaligned pointer");
}

static void check_node(Node node)
{
    Word header = node[HEADER];
    bool is_tagged = header % WORD == TAG || header % WORD == THUMB_BIT;
    require(is_tagged && header >= (Word)__executable_start && header < (Word)_edata, node, "has no valid header");
    see(node, node_words(node));
    clean_scan_node(node, check_field);
    Word *block = has_block(header) ? (Word *)node[BLOCK] : NULL;
    if (contains(clean_heap.whole, block) && see(block, field_count(header) - 1))
        for (Word i = 0; i < block_pointer_count(header); i++)
            check_field((Node *)block + i);
}

static void check_roots(Node **slots, Node **end)
{
    while (slots != end)
        check_slot(*slots++);
}

void clean_check_graph(void)
{
    require(clean_machine.heap <= clean_heap.area.end, clean_machine.heap, "is allocated past the heap's limit");
    Word words = (range_bytes(clean_heap.survivors) + range_bytes(allocated())) / WORD;
    check.seen = calloc(words / CHAR_BIT + 1, 1);
    check.pending = malloc((words + 1) * sizeof(Node));
    if (!check.seen || !check.pending)
        clean_fail("-gcstress: no memory to check the heap with");
    clean_visit_roots((Range){NULL, (Word *)UINTPTR_MAX}, check_roots);
    if (clean_visit_finalizers)
        clean_visit_finalizers(check_slot);
    while (check.count)
        check_node(check.pending[--check.count]);
    free(check.seen);
    free(check.pending);
}
