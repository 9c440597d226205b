/* Builds the graph that a string holds. The string is left as it is.
 *
 * A first pass checks all of it and measures the graph, so the second runs without a collection and needs no checks but
 * of where a reference leads. The pointers that wait for their nodes form a list, each holding the address of the next.
 */
#include "exit.h"
#include "format.h"
#include "heap/heap.h"
#include "image.h"
#include "machine.h"

#include <string.h>

typedef struct {
    Word string_words; /* without the trailer */
    Word heap_words;
    bool has_references;
} Measure;

static void require(bool holds)
{
    if (!holds)
        clean_fail("copy_from_string: the string is damaged, or another executable wrote it");
}

static Word header_of(Word word) { return is_evaluated(word) ? word : word | THUMB_BIT; }

static bool has_static_node(Word header)
{
    return is_evaluated(header) && !holds_data(header) && !is_record(header) && !field_count(header);
}

static Word heap_words(Word header, const Shape *shape)
{
    Word fields = shape->lead + words_for(shape->bytes) + shape->rows * (shape->pointers + shape->unboxed);
    if (!is_evaluated(header))
        return FIELDS + greatest(fields, INLINE_FIELDS);
    return has_static_node(header) ? 0 : FIELDS + fields + has_block(header);
}

static bool is_element_descriptor(Word word)
{
    if (!word)
        return true;
    bool is_basic = holds_data(word) && word != CORE(ARRAY) && word != CORE(STRING);
    return is_evaluated(word) && clean_is_header(word) && (is_basic || is_record(word));
}

/* `left` words follow the header. */
static Shape checked_shape(Word header, const Word *data, Word left)
{
    require(clean_is_header(header) && lead_words(header) <= left);
    if (lead_words(header)) {
        bool is_array = header == CORE(ARRAY);
        require(!is_array || is_element_descriptor(data[1]));
        /* Each word of an element takes at least a word of the string, so no size overflows below. */
        require((uint64_t)data[0] * (is_array ? clean_element_bytes(data[1]) : 1) <= left * WORD);
    }
    Shape shape = clean_shape(header, data);
    require(data_words(&shape) <= left);
    return shape;
}

static Measure check(Node string)
{
    const Word *words = (const Word *)string_text(string)->bytes;
    Word size = string[SIZE] / WORD, sum = 0, thunks = 0, at = 0;
    Measure measure = {0};
    require(string[SIZE] % WORD == 0);
    for (Word waiting = 1; waiting; waiting--) {
        require(waiting <= size - at);
        Word word = words[at++], header = header_of(word);
        if (is_reference(word)) {
            sum = mix(sum, word);
            measure.has_references = true;
            continue;
        }
        Shape shape = checked_shape(header, words + at, size - at);
        sum = clean_mix_node(sum, header, &shape, words + at);
        thunks = word == header ? thunks : mix_thunk(thunks, header);
        at += data_words(&shape);
        waiting += shape.rows * shape.pointers;
        measure.heap_words += heap_words(header, &shape);
    }
    /* Upstream's strings, which can come by way of names, have no trailer. */
    bool has_trailer = size - at == TRAILER_WORDS;
    require(has_trailer ? words[at + CHECKSUM] == (sum | REFERENCE_BITS) : at == size);
    if (thunks)
        require(has_trailer && words[at + EXECUTABLE] == (mix(thunks, clean_image_checksum()) | REFERENCE_BITS));
    measure.string_words = at;
    return measure;
}

/* Fills in all but the pointers, which go on the front of the list of those that wait. */
static Node build_node(Word *room, Word header, const Shape *shape, const Word *data, Word **waiting)
{
    if (has_static_node(header))
        return (Node)(header - TAG + STATIC_NODE);
    Node node = room;
    node[HEADER] = header;
    if (has_block(header))
        node[BLOCK] = (Word)(node + FIELDS + INLINE_FIELDS);
    Word whole_words = shape->lead + words_for(shape->bytes);
    memcpy(node + FIELDS, data, whole_words * WORD);
    data += whole_words;
    for (Word row = shape->rows; row--;) {
        for (Word field = 0; field < shape->unboxed; field++)
            *field_of(node, header, shape, row, shape->pointers + field) = data[row * shape->unboxed + field];
        for (Word field = shape->pointers; field--;) {
            Word *slot = field_of(node, header, shape, row, field);
            *slot = (Word)*waiting;
            *waiting = slot;
        }
    }
    return node;
}

/* `nodes` has the node that is new at each word of the string, or is null if nothing refers back. */
static Node build(const Word *words, Word *room, Node *nodes)
{
    Word root = 0, at = 0;
    for (Word *waiting = &root; waiting;) {
        Word *slot = waiting, word = words[at], header = header_of(word);
        waiting = (Word *)*slot;
        if (is_reference(word)) {
            Word back = (1 - word) / WORD;
            require((1 - word) % WORD == 0 && back <= at && nodes[at - back]);
            *slot = (Word)nodes[at++ - back];
            continue;
        }
        Shape shape = clean_shape(header, words + at + 1);
        *slot = (Word)build_node(room, header, &shape, words + at + 1, &waiting);
        if (nodes)
            nodes[at] = (Node)*slot;
        room += heap_words(header, &shape);
        at += 1 + data_words(&shape);
    }
    return (Node)root;
}

void clean_copy_string_to_graph(Word *elements)
{
    Node holder = elements - ELEMENTS;
    Held held;
    hold(&held, &holder, 1);
    Measure measure = check(*content_of(holder));
    Word table_words = measure.has_references ? measure.string_words : 0;
    Word *room = clean_allocate(least(measure.heap_words + table_words, UINT32_MAX / WORD));
    Node *nodes = table_words ? memset(room + measure.heap_words, 0, table_words * WORD) : NULL;
    *content_of(holder) = build((const Word *)string_text(*content_of(holder))->bytes, room, nodes);
    clean_machine.heap -= table_words;
    let_go(&held);
}
