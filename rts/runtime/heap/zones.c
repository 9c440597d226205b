#include "zones.h"
#include "compact.h"
#include "copy.h"
#include "machine.h"
#include "options.h"

/* While the heap is compacted, all of it counts as the low zone. */
enum { LOW, MIDDLE, HIGH, ZONES };

enum {
    /* Idle pages go when the program has allocated this many times the memory that the heap takes. */
    PATIENCE = 4,
    /* Fewer idle bytes than this are not worth the page faults that bring them back. */
    LEAST_IDLE = 512 << 10,
};

static struct Zones {
    Word words;
    Word touched[ZONES]; /* bytes from each zone's start */
    Word allocated;      /* bytes, over PATIENCE, since idle pages were last given back */
    Word ceiling;
    bool copies;
} zones;

static Word *start_of(Word zone) { return clean_heap.whole.start + zone * zones.words; }
static Word survivors_zone(void) { return clean_heap.survivors.start == clean_heap.whole.start ? LOW : HIGH; }
static Word other_zone(void) { return LOW + HIGH - survivors_zone(); }

Word clean_reserve_zones(Word bytes)
{
    Range reserved = clean_platform_reserve(bytes + bytes / 2 + bytes / 32);
    Word words = range_bytes(reserved) / (BYTES_PER_MARK_BYTE + 1) * (BYTES_PER_MARK_BYTE / WORD);
    zones = (struct Zones){.words = words / ZONES};
    clean_heap.whole = (Range){reserved.start, reserved.start + ZONES * zones.words};
    return zones.ceiling = least(bytes, 2 * zones.words * WORD);
}

static void touch(Word zone, const Word *end)
{
    zones.touched[zone] = greatest(zones.touched[zone], (Word)end - (Word)start_of(zone));
}

/* Under stress, what is out of use keeps its poison. */
static void release(Word *start, Word bytes)
{
    if (!has_flag(FLAG_STRESS))
        clean_platform_release((Range){start, start + bytes / WORD});
}

/* Gives back all but the first bytes of a zone, if that is more than `tolerated`. */
static void trim(Word zone, Word kept, Word tolerated)
{
    if (zones.touched[zone] <= kept + tolerated)
        return;
    release(start_of(zone) + kept / WORD, zones.touched[zone] - kept);
    zones.touched[zone] = kept;
}

static void note_allocation(void) { zones.allocated += (clean_machine.heap - clean_heap.area.start) * WORD / PATIENCE; }

Word clean_copy_to_other_zone(void)
{
    Word to = other_zone();
    Range from = to == HIGH ? (Range){start_of(LOW), start_of(HIGH)} : (Range){start_of(MIDDLE), start_of(ZONES)};
    note_allocation();
    touch(MIDDLE, clean_machine.heap);
    Word stack_bytes = clean_copy(from, start_of(to));
    clean_machine.heap = clean_heap.area.start;
    touch(to, clean_heap.survivors.end);
    return stack_bytes;
}

void clean_note_compaction(void)
{
    note_allocation();
    touch(LOW, clean_machine.heap + bitmap_words((Range){clean_heap.whole.start, clean_machine.heap}));
}

static void keep_only_survivors(void)
{
    for (Word zone = 0; zone < ZONES; zone++)
        trim(zone, zone == survivors_zone() ? range_bytes(clean_heap.survivors) : 0, 0);
    release(clean_heap.whole.end, range_bytes(clean_heap.whole) / BYTES_PER_MARK_BYTE);
}

Word *clean_arrange_zones(bool copies)
{
    if (copies != zones.copies) {
        keep_only_survivors();
        if (survivors_zone() == HIGH) {
            clean_copy_to_other_zone();
            keep_only_survivors();
        }
    }
    zones.copies = copies;
    return copies ? start_of(MIDDLE) : clean_heap.survivors.end;
}

void clean_trim_zones(void)
{
    Word live = range_bytes(clean_heap.survivors), area = range_bytes(clean_heap.area);
    const Word *touched = zones.touched;
    if (zones.allocated >= touched[LOW] + touched[MIDDLE] + touched[HIGH]) {
        zones.allocated = 0;
        for (Word zone = 0; zone < ZONES; zone++)
            trim(zone, !zones.copies ? live + area : zone == MIDDLE ? area : live, LEAST_IDLE);
    }
    Word at_worst = touched[survivors_zone()] + greatest(touched[MIDDLE], area);
    if (zones.copies && at_worst + greatest(touched[other_zone()], live + area) > 2 * copy_capacity(zones.ceiling)) {
        trim(survivors_zone(), live, 0);
        trim(MIDDLE, area, 0);
        trim(other_zone(), live + area, 0);
    }
}
