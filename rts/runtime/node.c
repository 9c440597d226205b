/* The size of any node, where its pointers are, and its name. */
#include "node.h"

Word clean_element_bytes(Word descriptor)
{
    if (descriptor == CORE(BOOL))
        return 1;
    if (descriptor == CORE(REAL))
        return sizeof(double);
    return descriptor && is_record(descriptor) ? field_count(descriptor) * WORD : WORD;
}

Word clean_array_words(Node array)
{
    if (array[HEADER] == CORE(STRING))
        return words_for(STRING_BYTES + array[SIZE]);
    return words_for(ARRAY_ELEMENTS + array[SIZE] * clean_element_bytes(array[ELEMENT_DESCRIPTOR]));
}

Word *clean_field(Node node, int index, Word word)
{
    if (index != NO_INDEX)
        return (Word *)((Word)(node + ELEMENTS + word) + index * clean_element_bytes(node[ELEMENT_DESCRIPTOR]));
    return word && has_block(node[HEADER]) ? (Word *)node[BLOCK] + word - 1 : node + FIELDS + word;
}

static Word scan_array(Node array, SlotVisitor *visit)
{
    Word element = array[ELEMENT_DESCRIPTOR], bytes = clean_element_bytes(element);
    Word pointers = element_pointer_count(element), words = clean_array_words(array);
    if (visit && pointers)
        for (Word *row = array + ELEMENTS; row < array + words; row += bytes / WORD)
            for (Word field = 0; field < pointers; field++)
                visit((Node *)row + field);
    return words;
}

Word clean_scan_node(Node node, SlotVisitor *visit)
{
    Word header = node[HEADER], fields, pointers;
    if (!is_evaluated(header)) {
        Word arity = thunk_arity(header) < 0 ? 1 : thunk_arity(header);
        fields = thunk_fields(arity) < INLINE_FIELDS ? INLINE_FIELDS : thunk_fields(arity);
        pointers = thunk_pointers(arity);
    } else if (holds_data(header)) {
        if (header == CORE(ARRAY))
            return scan_array(node, visit);
        if (header == CORE(STRING))
            return clean_array_words(node);
        return FIELDS + (header == CORE(REAL) ? REAL_WORDS : 1);
    } else {
        fields = field_count(header);
        pointers = pointer_count(header);
        if (fields > INLINE_FIELDS) {
            fields = INLINE_FIELDS;
            pointers = pointers != 0;
        }
    }
    for (; visit && pointers; pointers--)
        visit((Node *)node + pointers);
    return FIELDS + fields;
}

const Text *clean_descriptor_name(Word descriptor)
{
    if (!(descriptor & TAG))
        return (const Text *)descriptor;
    if (is_record(descriptor))
        return (const Text *)AT(Word, descriptor, RECORD_NAME);
    return &AT(Text, descriptor + AT(uint16_t, descriptor, MISSING), NAME);
}
