#include "copy.h"
#include "finalizers.h"
#include "machine.h"
#include "roots.h"

#include <string.h>

static bool is_copied(Node node) { return node[HEADER] % WORD == 0; }

static bool is_marked(Word *block)
{
    return clean_copier.marks[(Word)block / BYTES_PER_MARK_BYTE] >> ((Word)block >> MARK_SHIFT) % CHAR_BIT & 1;
}

static Node keep(Node *slot)
{
    clean_copy_roots(&slot, &slot + 1);
    return *slot;
}

static void clear_marks(Word *start, Word *end)
{
    Word first = (Word)start / BYTES_PER_MARK_BYTE;
    if (start != end)
        memset(clean_copier.marks + first, 0, (Word)(end - 1) / BYTES_PER_MARK_BYTE - first + 1);
}

Word clean_copy(Range from, Word *to)
{
    uint8_t *marks = (uint8_t *)clean_heap.whole.end - (Word)clean_heap.whole.start / BYTES_PER_MARK_BYTE;
    clean_copier = (Copier){.from = from, .to = {to, to}, .marks = marks};
    clean_heap.bulk_bytes = 0;
    Word stack_bytes = clean_visit_roots(from, clean_copy_roots);
    if (clean_sweep_finalizers)
        clean_sweep_finalizers(&(Collection){is_copied, is_marked, keep});
    if (clean_copier.has_marks) {
        clear_marks(clean_heap.survivors.start, clean_heap.survivors.end);
        clear_marks(clean_heap.area.start, clean_machine.heap);
    }
    clean_heap.survivors = clean_copier.to;
    return stack_bytes;
}
