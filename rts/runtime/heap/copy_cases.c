/* The copying collector's state, and its way with arrays and long strings. copy_loop.S describes the lists of pending
 * work. */
#include "copy.h"

#include <string.h>

_Static_assert(offsetof(Copier, from) == COPIER_FROM && offsetof(Copier, to) == COPIER_TO
                   && offsetof(Copier, to.end) == COPIER_FREE && offsetof(Copier, runs) == COPIER_RUNS
                   && offsetof(Copier, record_arrays) == COPIER_RECORD_ARRAYS && offsetof(Copier, marks) == COPIER_MARKS
                   && offsetof(Copier, has_marks) == COPIER_HAS_MARKS,
               "the loop knows these offsets");

Copier clean_copier;

Node clean_copy_array(Node array)
{
    Word words = clean_array_words(array);
    Node copy = memcpy(clean_copier.to.end, array, words * WORD);
    clean_copier.to.end += words;
    array[HEADER] = (Word)copy;
    if (copy[HEADER] == CORE(STRING) || !element_pointer_count(copy[ELEMENT_DESCRIPTOR])) {
        clean_heap.bulk_bytes += words * WORD;
    } else if (copy[SIZE]) {
        Pending **list = copy[ELEMENT_DESCRIPTOR] ? &clean_copier.record_arrays : &clean_copier.runs;
        *(Pending *)array = (Pending){copy, *list, clean_copier.to.end};
        *list = (Pending *)array;
    }
    return copy;
}
