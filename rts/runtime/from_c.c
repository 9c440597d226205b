/* Copies the strings and arrays that C gives to the heap. The assembly calls these such that they may collect. */
#include "exit.h"
#include "heap/heap.h"
#include "heap/space.h"

#include <stdlib.h>
#include <string.h>

/* The bytes of a string or array from its size on. */
static Word extent(int32_t size, Word element_bytes, Word leading_words)
{
    if (size < 0)
        clean_fail("negative array size");
    uint64_t data_bytes = (uint64_t)size * element_bytes;
    return leading_words * WORD + (data_bytes < INT32_MAX ? data_bytes : INT32_MAX); /* which no heap holds */
}

static void *copy_outside_heap(const void *source, Word bytes)
{
    void *copy = malloc(bytes);
    if (!copy)
        clean_fail("the system has no memory for a copy of %u bytes", bytes);
    return memcpy(copy, source, bytes);
}

/* See SET_ASIDE. */
const Word *clean_set_aside(const Word *given, Word words_past_size, Word element_bytes)
{
    const Word *size = given - words_past_size;
    if (!contains(clean_heap.whole, size))
        return given;
    const Word *copy = copy_outside_heap(size, extent(*size, element_bytes, greatest(words_past_size, 1)));
    return copy + words_past_size;
}

/* See DISCARD_ASIDE. */
void clean_discard_aside(const Word *given, Word words_past_size, Word *aside)
{
    if (aside != given)
        free(aside - words_past_size);
}

/* A node with this header, and then the words at `source`. */
static Node import(Word header, const Word *source, int32_t size, Word element_bytes, Word leading_words)
{
    Word bytes = extent(size, element_bytes, leading_words);

    /* C may give back its own argument, which the collection would move. A board may have no malloc. */
    bool is_movable = contains(clean_heap.whole, source);
    char on_stack[IS_BOARD && is_movable ? bytes : 1];
    void *refuge = NULL;
    if (is_movable)
        source = refuge = IS_BOARD ? memcpy(on_stack, source, bytes) : copy_outside_heap(source, bytes);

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
