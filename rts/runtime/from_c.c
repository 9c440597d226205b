/* Copies the strings and arrays that C gives to the heap. The assembly calls these such that they may collect. */
#include "exit.h"
#include "heap/heap.h"
#include "heap/space.h"
#include "library/gate.h"
#include "machine.h"

#include <stdlib.h>
#include <string.h>

/* The string or array in the heap whose size this is, if there is one. */
static Node owner_of(const Word *size)
{
    Node node = (Node)(size - SIZE);
    bool is_node = contains(clean_heap.whole, size) && (node[HEADER] == CORE(STRING) || node[HEADER] == CORE(ARRAY));
    return is_node ? node : NULL;
}

/* See ANCHOR. */
Node clean_anchor(const Word *given, Word words_past_size, Node otherwise)
{
    const Word *size = given - words_past_size;
    if (!contains(clean_heap.whole, size))
        return otherwise;
    Node owner = owner_of(size);
    if (!owner)
        clean_fail("C gives several strings or arrays, and one lies inside another node");
    return owner;
}

/* See FOLLOW_ANCHOR. */
const Word *clean_follow_anchor(const Word *given, Word words_past_size, Node anchor)
{
    return contains(clean_heap.whole, anchor) ? anchor + SIZE + words_past_size : given;
}

/* Replaces the one copy that there is, so that a library whose heap was too full for it loses no more than that. */
static void *refuge_of(Word bytes)
{
    static void *refuge;
    free(refuge);
    return refuge = bytes ? malloc(bytes) : NULL;
}

/* A node with this header, and then the words at `source`. */
static Node import(Word header, const Word *source, int32_t size, Word element_bytes, Word leading_words)
{
    if (size < 0)
        clean_fail("negative array size");
    uint64_t data_bytes = (uint64_t)size * element_bytes;
    Word bytes = leading_words * WORD + (data_bytes < INT32_MAX ? data_bytes : INT32_MAX); /* which no heap holds */

    /* C may give back its own argument, which the collection would move. That is held. What C has built inside an
     * argument cannot be, and waits elsewhere. A board may have no malloc. */
    Node owner = owner_of(source);
    bool needs_refuge = !owner && contains(clean_heap.whole, source);
    if (IS_LIBRARY && IS_BOARD && needs_refuge)
        clean_require_stack(bytes);
    char on_stack[IS_BOARD && needs_refuge ? bytes : 1];
    void *refuge = IS_BOARD || !needs_refuge ? on_stack : refuge_of(bytes);
    if (!refuge)
        clean_fail("the system has no memory for a copy of %u bytes", bytes);
    if (needs_refuge)
        source = memcpy(refuge, source, bytes);

    Held held;
    hold(&held, &owner, 1);
    Node node = clean_allocate(FIELDS + words_for(bytes));
    let_go(&held);
    node[HEADER] = header;
    memcpy(node + FIELDS, owner ? owner + SIZE : source, bytes);
    if (!IS_BOARD && needs_refuge)
        refuge_of(0);
    return node;
}

Node clean_import_string(const Text *text) { return import(CORE(STRING), &text->length, text->length, 1, 1); }

Node clean_import_array(const Word *elements, Word descriptor, Word element_bytes)
{
    const Word *size = elements - ELEMENTS + SIZE;
    Node array = import(CORE(ARRAY), size, *size, element_bytes, ELEMENTS - SIZE);
    array[ELEMENT_DESCRIPTOR] = descriptor;
    return array;
}
