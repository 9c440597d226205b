/* What the stand-ins for library code in ../libraries need of C. */
#include "node.h"

#include <string.h>

/* ---- System._Pointer. An address may have any alignment, and a write gives its pointer back. */

#define READER(name, Type)                                                                                             \
    double clean_read_##name(const char *pointer, int offset)                                                          \
    {                                                                                                                  \
        Type value;                                                                                                    \
        memcpy(&value, pointer + offset, sizeof value);                                                                \
        return value;                                                                                                  \
    }

#define WRITER(name, Type, Given)                                                                                      \
    char *clean_write_##name(char *pointer, int offset, Given value)                                                   \
    {                                                                                                                  \
        memcpy(pointer + offset, &(Type){value}, sizeof(Type));                                                        \
        return pointer;                                                                                                \
    }

READER(double, double)
READER(float, float)
WRITER(double, double, double)
WRITER(float, float, double)
WRITER(word, uint32_t, int)
WRITER(half, uint16_t, int)
WRITER(byte, uint8_t, int)

/* ---- WrapDebug. A node arrives as ccall passes an array. The parts of an array of records are its elements, and those
 * of anything else are its fields, with nested records and tuples flattened. An index picks an element of an array. */

enum { NODE_LETTER = 'a', ELEMENT_LETTER = 'e' };

static Word descriptor_of(Node node, int index) { return node[index == NO_INDEX ? HEADER : ELEMENT_DESCRIPTOR]; }
static bool is_field(char letter) { return strchr("aibcrf", letter); }

Word clean_part_count(Word *elements, int index)
{
    Node node = elements - ELEMENTS;
    Word descriptor = descriptor_of(node, index), count = 0;
    if (descriptor == CORE(ARRAY))
        return node[SIZE];
    if (!is_record(descriptor))
        return field_count(descriptor);
    for (const char *type = &AT(char, descriptor, RECORD_TYPE); *type; type++)
        count += is_field(*type);
    return count;
}

/* Gives the part's type letter, and its words in the order of memory. */
int clean_part(Word *elements, Word number, int index, Word *first, Word *second)
{
    Node node = elements - ELEMENTS;
    Word descriptor = descriptor_of(node, index);
    if (descriptor == CORE(ARRAY))
        return ELEMENT_LETTER;
    char letter = NODE_LETTER;
    Word word = number;
    if (is_record(descriptor)) {
        Word next_pointer = 0, next_unboxed = pointer_count(descriptor), seen = 0;
        for (const char *type = &AT(char, descriptor, RECORD_TYPE); seen <= number; type++) {
            if (!is_field(*type))
                continue;
            letter = *type;
            Word *next = letter == NODE_LETTER ? &next_pointer : &next_unboxed;
            word = *next;
            *next += letter_words(letter);
            seen++;
        }
    }
    *first = *clean_field(node, index, word);
    *second = *clean_field(node, index, word + letter_words(letter) - 1);
    return letter;
}

void clean_thunk_sizes(Word *elements, Word *pointers, Word *unboxed)
{
    int32_t arity = thunk_arity((elements - ELEMENTS)[HEADER]);
    *pointers = arity < 0 ? 1 : thunk_pointers(arity);
    *unboxed = arity < 0 ? 0 : arity / UNBOXED_FACTOR;
}
