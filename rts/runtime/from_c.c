/* Copies the strings and arrays that C gives to the heap. The assembly calls these such that they may collect. */
#include "exit.h"
#include "heap/heap.h"
#include "heap/space.h"

#include <stdlib.h>
#include <string.h>

/* A node with this header, and then the words at `source`. */
static Node import(Word header, const Word *source, int32_t size, Word element_bytes, Word leading_words)
{
    if (size < 0)
        clean_fail("negative array size");
    uint64_t data_bytes = (uint64_t)size * element_bytes;
    Word bytes = leading_words * WORD + (data_bytes < INT32_MAX ? data_bytes : INT32_MAX); /* which no heap holds */

    /* C may give back its own argument, which the collection would move. A board may have no malloc. */
    bool is_movable = contains(clean_heap.whole, source);
    char on_stack[IS_BOARD && is_movable ? bytes : 1];
    void *refuge = IS_BOARD || !is_movable ? on_stack : malloc(bytes);
    if (!refuge)
        clean_fail("the system has no memory for a copy of %u bytes", bytes);
    if (is_movable)
        source = memcpy(refuge, source, bytes);

    Node node = clean_allocate(FIELDS + words_for(bytes));
    node[HEADER] = header;
    memcpy(node + FIELDS, source, bytes);
    if (!IS_BOARD && is_movable)
        free(refuge);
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
