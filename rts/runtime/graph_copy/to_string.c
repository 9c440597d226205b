/* Writes a graph as a string, without evaluating any of it.
 *
 * All the work is done in the heap's free part, while nothing collects. A first walk drafts a list of the nodes, down
 * from the top of that part, with its stack at the bottom. Meanwhile the header of a drafted node points at its entry.
 * The string then takes the stack's place. If the room runs out, the headers are put back, and a collection makes more.
 */
#include "format.h"
#include "heap/heap.h"
#include "heap/space.h"
#include "image.h"
#include "machine.h"

#include <string.h>

enum { STRING_WORDS = STRING_BYTES / WORD, GROWTH_FRACTION = 16, LEAST_GROWTH = 32 };

typedef struct {
    Node node;     /* null for a node again */
    Word position; /* in the string, of where the node is new */
} Entry;

/* A new node's entry has its header below it. One outside the heap is read-only, and is found in a tree instead. */
typedef struct Constant {
    struct Constant *branches[2];
    Word header;
    Entry entry;
} Constant;

typedef struct {
    Word header;
    Entry entry;
} Marked;

typedef struct {
    Word *stack, *entries, *top;
    Constant *constants;
    Word words; /* of the string so far */
} Draft;

static bool is_in_heap(Node node) { return contains(clean_heap.whole, node); }

/* Null if there is no room. */
static void *add_entry(Draft *draft, Word bytes)
{
    return (Word)(draft->entries - draft->stack) < bytes / WORD ? NULL : (draft->entries -= bytes / WORD);
}

/* Each level of the tree takes another bit of the address. */
static Constant **place_of_constant(Draft *draft, Node node)
{
    Constant **place = &draft->constants;
    for (Word bits = (Word)node / WORD; *place && (*place)->entry.node != node; bits /= 2)
        place = &(*place)->branches[bits % 2];
    return place;
}

static const Entry *drafted(Draft *draft, Node node)
{
    if (is_in_heap(node))
        return node[HEADER] % WORD ? NULL : (Entry *)node[HEADER];
    Constant *constant = *place_of_constant(draft, node);
    return constant ? &constant->entry : NULL;
}

static bool add_again(Draft *draft, const Entry *first)
{
    Entry *entry = add_entry(draft, sizeof *entry);
    if (entry)
        *entry = (Entry){NULL, first->position};
    draft->words++;
    return entry;
}

static bool add_new(Draft *draft, Node node)
{
    Word header = node[HEADER];
    Entry entry = {node, draft->words};
    if (is_in_heap(node)) {
        Marked *marked = add_entry(draft, sizeof *marked);
        if (!marked)
            return false;
        *marked = (Marked){header, entry};
        node[HEADER] = (Word)&marked->entry;
    } else {
        Constant *constant = add_entry(draft, sizeof *constant);
        if (!constant)
            return false;
        *constant = (Constant){.header = header, .entry = entry};
        *place_of_constant(draft, node) = constant;
    }
    Shape shape = clean_shape(header, node + FIELDS);
    draft->words += 1 + data_words(&shape);
    if ((Word)(draft->entries - draft->stack) < shape.rows * shape.pointers)
        return false;
    for (Word row = shape.rows; row--;)
        for (Word field = shape.pointers; field--;)
            *draft->stack++ = *field_of(node, header, &shape, row, field);
    return true;
}

/* Gives false if the room ran out. */
static bool walk(Draft *draft, Node node)
{
    for (const Word *bottom = draft->stack;; node = (Node) * --draft->stack) {
        while (node[HEADER] == (Word)e_system_nind)
            node = (Node)node[FIELDS];
        const Entry *first = drafted(draft, node);
        if (!(first ? add_again(draft, first) : add_new(draft, node)))
            return false;
        if (draft->stack == bottom)
            return true;
    }
}

/* Steps down to the next entry, and gives its node the header back. */
static const Entry *restore_next(Word **cursor)
{
    const Entry *entry = (Entry *)*cursor - 1;
    bool is_marked = entry->node && is_in_heap(entry->node);
    *cursor -= (is_marked ? sizeof(Marked) : entry->node ? sizeof(Constant) : sizeof(Entry)) / WORD;
    if (is_marked)
        entry->node[HEADER] = ((Marked *)*cursor)->header;
    return entry;
}

/* Gives the end of what it wrote. */
static Word *write_node(Word *out, Node node, const Shape *shape)
{
    Word header = node[HEADER], whole_words = shape->lead + words_for(shape->bytes);
    *out++ = header & ~THUMB_BIT;
    if (whole_words)
        out[whole_words - 1] = 0;
    memcpy(out, node + FIELDS, shape->lead * WORD + shape->bytes);
    out += whole_words;
    for (Word row = 0; row < shape->rows; row++)
        for (Word field = 0; field < shape->unboxed; field++)
            *out++ = *field_of(node, header, shape, row, shape->pointers + field);
    return out;
}

static void write_string(const Draft *draft, Node string)
{
    Word *start = string + STRING_WORDS, *out = start, sum = 0, thunks = 0;
    for (Word *cursor = draft->top; cursor != draft->entries;) {
        const Entry *entry = restore_next(&cursor);
        if (!entry->node) {
            *out = 1 - (out - start - entry->position) * WORD;
            sum = mix(sum, *out++);
            continue;
        }
        Word header = entry->node[HEADER], *data = out + 1;
        Shape shape = clean_shape(header, entry->node + FIELDS);
        out = write_node(out, entry->node, &shape);
        sum = clean_mix_node(sum, header, &shape, data);
        thunks = is_evaluated(header) ? thunks : mix_thunk(thunks, header);
    }
    out[CHECKSUM] = sum | REFERENCE_BITS;
    out[EXECUTABLE] = thunks ? mix(thunks, clean_image_checksum()) | REFERENCE_BITS : NO_EXECUTABLE;
    string[HEADER] = CORE(STRING);
    string[SIZE] = (draft->words + TRAILER_WORDS) * WORD;
}

void clean_copy_graph_to_string(Word *elements)
{
    Node holder = elements - ELEMENTS;
    Held held;
    hold(&held, &holder, 1);
    for (;;) {
        Word *bottom = clean_machine.heap, *top = clean_machine.heap_limit > bottom ? clean_machine.heap_limit : bottom;
        Draft draft = {.stack = bottom, .entries = top, .top = top};
        bool is_whole = walk(&draft, *content_of(holder));
        Word words = STRING_WORDS + draft.words + TRAILER_WORDS, room = top - bottom;
        Word needed = words + (top - draft.entries);
        if (is_whole && needed <= room) {
            write_string(&draft, bottom);
            clean_machine.heap += words;
            *content_of(holder) = bottom;
            break;
        }
        for (Word *cursor = top; cursor != draft.entries;)
            restore_next(&cursor);
        /* Asking for much more than is known to be needed could find the heap full where the string would fit. */
        if (!is_whole)
            needed = greatest(needed, room + room / GROWTH_FRACTION + LEAST_GROWTH);
        clean_collect_for(least(needed, UINT32_MAX / WORD) * WORD);
    }
    let_go(&held);
}
