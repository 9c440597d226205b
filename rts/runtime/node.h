/* Nodes and descriptors as C sees them. codegen-thumb2's abi module describes the layouts. */
#pragma once

#include "abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* -Os would rather call these, which takes more code than their bodies. */
#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Null unless something else pulls its file from the archive. */
#define OPTIONAL __attribute__((weak, visibility("hidden")))

typedef uintptr_t Word;
typedef Word *Node;

/* A string node without its descriptor, or a name. */
typedef struct {
    Word length;
    char bytes[];
} Text;

/* Indices of a node's words. */
enum {
    HEADER = 0,
    FIELDS = FIRST_FIELD / WORD,
    BLOCK = ARGUMENT_BLOCK / WORD,
    SIZE = ARRAY_SIZE / WORD,
    ELEMENT_DESCRIPTOR = ARRAY_DESCRIPTOR / WORD,
    ELEMENTS = ARRAY_ELEMENTS / WORD,
};

enum { WORD_BITS = 32, REAL_WORDS = sizeof(double) / WORD };

extern const char CONS_LABEL[], UNIT_LABEL[];
void BLACK_HOLE_CODE(void);
void e_system_nind(void);

/* Word 0 of a list cell, and of the other core nodes while they hold no arguments. */
#define CONS_HEADER ((Word)CONS_LABEL + CONS_WORD_OFFSET)
#define CORE(name) (CONS_HEADER + CORE_##name)

#define AT(type, address, offset) (*(const type *)((address) + (offset)))

INLINE bool is_evaluated(Word header) { return header & TAG; }
INLINE bool is_record(Word descriptor) { return AT(uint16_t, descriptor, ARITY) >= RECORD_FLAG; }

/* Strings, arrays and boxes have no fields by their arity, yet hold data. */
INLINE bool holds_data(Word descriptor) { return descriptor - CORE(ARRAY) < CORE_NIL - CORE_ARRAY; }

INLINE Word field_count(Word descriptor)
{
    Word arity = AT(uint16_t, descriptor, ARITY);
    return arity >= RECORD_FLAG ? arity - RECORD_FLAG : arity;
}

INLINE Word pointer_count(Word descriptor)
{
    return is_record(descriptor) ? AT(uint16_t, descriptor, RECORD_POINTERS) : AT(uint16_t, descriptor, ARITY);
}

INLINE bool has_block(Word header) { return is_evaluated(header) && field_count(header) > INLINE_FIELDS; }

/* How many of the pointers of a node with an argument block are in that block. */
INLINE Word block_pointer_count(Word descriptor)
{
    Word pointers = pointer_count(descriptor);
    return pointers ? pointers - 1 : 0;
}

/* Takes the descriptor word of an array's elements. */
INLINE Word element_pointer_count(Word descriptor) { return descriptor ? pointer_count(descriptor) : 1; }

INLINE int32_t thunk_arity(Word header) { return AT(int32_t, header - THUMB_BIT, THUNK_ARITY); }
INLINE Word thunk_fields(Word arity) { return arity % UNBOXED_FACTOR; }
INLINE Word thunk_pointers(Word arity) { return thunk_fields(arity) - arity / UNBOXED_FACTOR; }

INLINE Word least(Word first, Word second) { return first < second ? first : second; }
INLINE Word greatest(Word first, Word second) { return first > second ? first : second; }
INLINE Word words_for(Word bytes) { return (bytes + WORD - 1) / WORD; }
INLINE const Text *string_text(Node string) { return (const Text *)&string[SIZE]; }

typedef void SlotVisitor(Node *slot);

/* Gives the words that a node needs, and visits the pointers among them unless `visit` is null.
 * An argument block, and the pointer to it, are the caller's business. */
Word clean_scan_node(Node node, SlotVisitor *visit);

INLINE Word node_words(Node node) { return clean_scan_node(node, 0); }

enum { NO_INDEX = -1 };

/* Where a word of a head normal form's fields is, or with an index, a word of that element of an array. */
Word *clean_field(Node node, int index, Word word);

/* The size of a field, by its letter in a record's type string. */
INLINE Word letter_words(char letter) { return letter == 'r' || letter == 'f' ? REAL_WORDS : 1; }

/* The size of a string or array. */
Word clean_array_words(Node array);

/* The size of an array's elements. */
Word clean_element_bytes(Word descriptor);

/* Takes a descriptor word, or the address of a text, which it gives back. */
const Text *clean_descriptor_name(Word descriptor);
