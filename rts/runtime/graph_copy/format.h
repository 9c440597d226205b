/* The strings of GraphCopy. Clean code takes them apart, so their format is upstream's, with a trailer.
 *
 * A graph is written as words, depth first and from left to right:
 *
 *   a new node      its header, with a thunk's Thumb bit clear; a string's or array's size; an array's element
 *                   descriptor; the unboxed data, padded with zeros to a word; then the graphs of its pointers
 *   a node again    1 minus the number of bytes back to where it was new
 *
 * The two words of the trailer are negative and odd, so Clean code that walks the string takes them for nodes again:
 *
 *   checksum        of the data, and of the name and shape that each header stands for, but of no address. It stays
 *                   right when graph_copy_with_names gives the string the addresses of another executable.
 *   executable      a checksum of the thunks' addresses and the writer's code, or NO_EXECUTABLE without thunks
 *
 * A thunk's header that has the Thumb bit comes from a symbol table, and so was found by its name. */
#pragma once

#include "node.h"

enum { CHECKSUM, EXECUTABLE, TRAILER_WORDS };

#define REFERENCE_BITS 0x80000001u
#define NO_EXECUTABLE REFERENCE_BITS

INLINE bool is_reference(Word word) { return (word & REFERENCE_BITS) == REFERENCE_BITS; }

/* What follows a node's header: `lead` words, and then either `bytes` of data or `rows` of pointers and unboxed words.
 */
typedef struct {
    Word lead, bytes, rows, pointers, unboxed;
} Shape;

/* How many words `clean_shape` reads at `lead`. */
INLINE Word lead_words(Word header) { return header == CORE(ARRAY) ? 2 : header == CORE(STRING); }

/* `lead` is what follows the header, in a node or in a string. */
Shape clean_shape(Word header, const Word *lead);

/* The words that a node takes in a string, without its header and the graphs of its pointers. */
INLINE Word data_words(const Shape *shape)
{
    return shape->lead + words_for(shape->bytes) + shape->rows * shape->unboxed;
}

INLINE Word *field_of(Node node, Word header, const Shape *shape, Word row, Word field)
{
    if (field && has_block(header))
        return (Word *)node[BLOCK] + field - 1;
    return node + FIELDS + shape->lead + row * (shape->pointers + shape->unboxed) + field;
}

/* Adds a word to a checksum. No two words give the same sum. */
INLINE Word mix(Word sum, Word word)
{
    enum { ODD_FACTOR = 0x2c1b3c6d, HALF = WORD_BITS / 2 };
    sum = (sum ^ word) * ODD_FACTOR;
    return sum ^ sum >> HALF;
}

/* The sum of thunks is 0 only while there are none. */
INLINE Word mix_thunk(Word sum, Word header) { return mix(sum, header) | 1; }

/* Adds a new node, whose `data` follows its header in a string. */
Word clean_mix_node(Word sum, Word header, const Shape *shape, const Word *data);

/* ABC passes an array of one node, which holds the argument before the call and the result after it. */
INLINE Node *content_of(Node holder) { return (Node *)&holder[ELEMENTS]; }
