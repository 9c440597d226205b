#include "frame_map.h"
#include "exit.h"

#include <limits.h>

enum { HALFWORD = 2 };

typedef struct {
    Word code;
    const uint8_t *group;
} IndexEntry;

/* Every ELF linker bounds a section with these names. */
extern const IndexEntry __start_clean_frames[], __stop_clean_frames[];

INLINE Word peek(const Cursor *cursor)
{
    return word_at(cursor->group + cursor->bit / CHAR_BIT) >> cursor->bit % CHAR_BIT;
}

INLINE Word read_bits(Cursor *cursor, Word count)
{
    Word bits = peek(cursor) & ((1u << count) - 1);
    cursor->bit += count;
    return bits;
}

Word clean_read_bits(Cursor *cursor, Word count) { return read_bits(cursor, count); }

static Word read_number(Cursor *cursor, Word order)
{
    Word zeros = __builtin_ctz(peek(cursor)), width = zeros + order;
    cursor->bit += zeros + 1;
    return (1u << width) + read_bits(cursor, width) - (1u << order);
}

/* Linkers order the index like the code, but not all of them under all options. */
static bool index_is_sorted(void)
{
    static const IndexEntry *sorted_up_to;
    const IndexEntry *entry = sorted_up_to ? sorted_up_to : __start_clean_frames;
    while (entry + 1 < __stop_clean_frames && entry[0].code < entry[1].code)
        entry++;
    sorted_up_to = entry;
    return entry + 1 == __stop_clean_frames;
}

/* The entry that starts closest below `address`. Bisection narrows the search if the index is sorted. */
static const IndexEntry *find_group(Word address)
{
    const IndexEntry *low = __start_clean_frames, *high = __stop_clean_frames;
    if (index_is_sorted())
        while (high - low > 1) {
            const IndexEntry *middle = low + (high - low) / 2;
            if (middle->code < address)
                low = middle;
            else
                high = middle;
        }
    /* For an entry at or above the address, the distance wraps around. */
    const IndexEntry *closest = low;
    while (++low < high)
        if (address - 1 - low->code < address - 1 - closest->code)
            closest = low;
    return closest;
}

/* Leaves the cursor after the layout. */
static void read_layout(Cursor *cursor, FrameLayout *layout)
{
    Word words = layout->words = read_number(cursor, WORDS_ORDER), place = read_number(cursor, RETURN_ORDER);
    layout->return_slot = words ? words - 1 - place : place;
    layout->mapped = words - (layout->return_slot + 1 == words);
    layout->tree = NULL;
    if (words > SHALLOW_WORDS) {
        layout->mapped = read_number(cursor, GAP_ORDER);
        layout->tree = cursor->group - read_number(cursor, GAP_ORDER);
    }
    layout->pointers = *cursor;
    cursor->bit += layout->mapped;
}

void clean_frame_layout(Word resume, FrameLayout *layout)
{
    Word address = resume - THUMB_BIT;
    const IndexEntry *entry = find_group(address);
    if (entry->code >= address)
        clean_fail("no frame map for address 0x%x", address);
    Cursor cursor = {entry->group, 0};
    Word code = entry->code;
    for (Word sites = clean_read_bits(&cursor, GROUP_BITS) + 1; sites; sites--) {
        code += HALFWORD * (read_number(&cursor, GAP_ORDER) + 1);
        if (code > address)
            break;
        read_layout(&cursor, layout);
    }
}
