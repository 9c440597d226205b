#include "format.h"

Shape clean_shape(Word header, const Word *lead)
{
    if (!is_evaluated(header)) {
        Word arity = thunk_arity(header) < 0 ? 1 : thunk_arity(header);
        return (Shape){.rows = 1, .pointers = thunk_pointers(arity), .unboxed = arity / UNBOXED_FACTOR};
    }
    if (header == CORE(STRING))
        return (Shape){.lead = 1, .bytes = lead[0]};
    if (header == CORE(ARRAY)) {
        Word pointers = element_pointer_count(lead[1]), bytes = clean_element_bytes(lead[1]);
        if (!pointers)
            return (Shape){.lead = 2, .bytes = lead[0] * bytes};
        return (Shape){.lead = 2, .rows = lead[0], .pointers = pointers, .unboxed = bytes / WORD - pointers};
    }
    if (holds_data(header))
        return (Shape){.bytes = header == CORE(REAL) ? sizeof(double) : WORD};
    Word pointers = pointer_count(header);
    return (Shape){.rows = 1, .pointers = pointers, .unboxed = field_count(header) - pointers};
}

static Word mix_name(Word sum, Word descriptor)
{
    const Text *name = clean_descriptor_name(descriptor);
    for (Word i = 0; i < name->length; i++)
        sum = mix(sum, (uint8_t)name->bytes[i]);
    return sum;
}

Word clean_mix_node(Word sum, Word header, const Shape *shape, const Word *data)
{
    /* A thunk need not have a name. */
    sum = is_evaluated(header) ? mix_name(sum, header) : mix(sum, THUMB_BIT);
    sum = mix(mix(sum, shape->pointers), shape->unboxed);
    for (Word i = 0, words = data_words(shape); i < words; i++) {
        bool is_descriptor = header == CORE(ARRAY) && i == ELEMENT_DESCRIPTOR - FIELDS && data[i];
        sum = is_descriptor ? mix_name(sum, data[i]) : mix(sum, data[i]);
    }
    return sum;
}

/* For graph_copy_with_names: headers are plain addresses. Under clm, the library's own object has this function too. */
__attribute__((weak)) int is_using_desc_relative_to_array(void) { return false; }
