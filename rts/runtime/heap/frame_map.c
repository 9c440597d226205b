#include "frame_map.h"
#include "exit.h"

enum { HALFWORD = 2 };

typedef struct {
    Word code;
    const uint8_t *group;
} IndexEntry;

/* Every ELF linker bounds a section with these names. */
extern const IndexEntry __start_clean_frames[], __stop_clean_frames[];

INLINE Word read_number(const uint8_t **cursor)
{
    Word number = 0;
    for (Word shift = 0;; shift += DIGIT_BITS) {
        Word digit = *(*cursor)++;
        number |= digit % MORE_DIGITS << shift;
        if (digit < MORE_DIGITS)
            return number;
    }
}

static __attribute__((noinline)) Word next_number(const uint8_t **cursor) { return read_number(cursor); }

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

static const uint8_t *find_layout(Word address)
{
    const IndexEntry *entry = find_group(address);
    const uint8_t *header = entry->group;
    const uint8_t *layouts = entry->group - next_number(&header);
    Word sites = next_number(&header), code = entry->code;
    const uint8_t *layout = NULL;
    for (const uint8_t *cursor = header; sites; sites--) {
        Word site = read_number(&cursor), gap = site % (1 << GAP_BITS);
        code += HALFWORD * (gap ? gap : read_number(&cursor));
        if (code > address)
            break;
        layout = layouts + (site >> GAP_BITS) * LAYOUT_UNIT;
    }
    if (!layout)
        clean_fail("no frame map for address 0x%x", address);
    return layout;
}

FrameLayout clean_frame_layout(Word resume)
{
    const uint8_t *cursor = find_layout(resume - THUMB_BIT);
    FrameLayout layout;
    layout.older.record = cursor;
    layout.words = next_number(&cursor);
    layout.return_slot = next_number(&cursor);
    layout.older.number = 0;
    if (layout.words > SHALLOW_WORDS) {
        layout.older.slots = next_number(&cursor);
        layout.older.number = next_number(&cursor);
    }
    layout.pointers = cursor;
    return layout;
}

void clean_split_branch(const Branch *branch, Branch halves[2])
{
    const uint8_t *record = branch->record - branch->number, *cursor = record;
    for (int half = 0; half < 2; half++)
        halves[half] = (Branch){branch->slots / 2, next_number(&cursor), record};
}
