#include "compact.h"
#include "finalizers.h"
#include "machine.h"
#include "roots.h"

#include <string.h>

static bool is_marked(Node object)
{
    Word index = object - clean_compacted.start;
    return clean_compacted.end[index / WORD_BITS] << index % WORD_BITS >> (WORD_BITS - 1);
}

static Node keep(Node *slot)
{
    Node node = *slot;
    clean_mark_roots(&slot, &slot + 1);
    return node;
}

Word clean_compact(void)
{
    Range used = clean_compacted = (Range){clean_heap.whole.start, clean_machine.heap};
    memset(used.end, 0, bitmap_words(used) * WORD);
    Word stack_bytes = clean_visit_roots(used, clean_mark_roots);
    if (clean_sweep_finalizers)
        clean_sweep_finalizers(&(Collection){is_marked, is_marked, keep});
    clean_heap.survivors.end = clean_slide(used.start, used.end);
    clean_heap.bulk_bytes = 0;
    return stack_bytes;
}
