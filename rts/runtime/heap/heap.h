/* The parts of the garbage collector. heap.c decides when and where; the others do the work. */
#pragma once

#include "exit.h"
#include "machine.h"
#include "options.h"
#include "platform/platform.h"

/* Only files that something else pulls from the archive define these. */
#define OPTIONAL __attribute__((weak, visibility("hidden")))

/* heap.c */

typedef struct {
    Range whole;     /* no pointer outside it is followed */
    Range survivors; /* of the last collection */
    Range area;      /* for new nodes, which end at clean_machine.heap */
} Heap;

extern Heap clean_heap;
extern Word clean_collector_milliseconds;

void clean_open_heap(void);

/* roots.c */

/* Takes the addresses of some slots. */
typedef void RootVisitor(Node **slots, Node **end);

/* Visits each slot of the stack, the CAFs and the held nodes that points into `range`, once. Gives the stack's bytes.
 */
Word clean_visit_roots(Range range, RootVisitor *visit);

/* Tells whether this collection has got to a node or argument block, whose words may then be out of place. */
typedef struct {
    bool (*node)(Node node);
    bool (*block)(Word *block, bool starts_with_pointer);
} Reached;

/* shortcut.c */

/* What a selector thunk or indirection stands for, as far as that is known without evaluation; else the node itself. */
Node clean_shortcut(Node node, const Reached *reached);

/* copy.c */

enum { BYTES_PER_MARK = 2 * WORD }; /* the least size of an argument block */

/* Copies what is live in `from` to `to`, and gives its end. `marks` is a bit for each BYTES_PER_MARK of the whole heap,
 * and is clear before and after. */
Word *clean_copy(Range from, Word *to, uint8_t *marks, Word *stack_bytes);

/* compact.c */

/* A chunk of the heap takes this many words of tables. */
enum { CHUNK_WORDS = WORD_BITS, CHUNK_TABLE_WORDS = 3 };

INLINE Word table_words(Range range) { return (range_bytes(range) / WORD / CHUNK_WORDS + 1) * CHUNK_TABLE_WORDS; }

/* Slides what is live in `range` to its start, and gives its end. The tables go directly after the range. */
Word *clean_compact(Range range, Word *stack_bytes);

/* finalizers.c */

/* Runs and unlinks the finalizers that were not reached, and calls `keep` on the links to the others. */
OPTIONAL void clean_sweep_finalizers(const Reached *reached, SlotVisitor *keep);

/* Visits the links of the list, each of which `visit` may change. */
OPTIONAL void clean_visit_finalizers(SlotVisitor *visit);

/* stress.c */

/* Fails unless every node that can be reached is well-formed. */
OPTIONAL void clean_check_graph(void);

OPTIONAL void clean_poison(Range range);

/* Takes what a collection has found. */
OPTIONAL void clean_note_peaks(Word live_bytes, Word stack_bytes);

/* For tests: the most bytes that a collection has found since the last call. */
Word clean_take_peak_live(void);
Word clean_take_peak_stack(void);
