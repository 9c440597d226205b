/* The compacting collector's state, and its way with arrays of records. */
#include "compact.h"

Range clean_compacted;

/* Walks back over an array of records: from the start of one to the end of the pointers of the one before it. */
Word *clean_skip_unboxed(Word *slot, Node array)
{
    Word record = array[ELEMENT_DESCRIPTOR], fields = AT(uint16_t, record, ARITY) - RECORD_FLAG;
    Word index = slot - (array + ELEMENTS);
    return index && index % fields == 0 ? slot - fields + AT(uint16_t, record, RECORD_POINTERS) : slot;
}
