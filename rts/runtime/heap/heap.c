/* The heap's policy: which collector runs, and how much may be allocated before it runs again.
 *
 * The heap is one reservation, of which only the pages in use cost memory. It is laid out in one of two ways:
 *
 *   copying     | survivors ...        | area ...             | ... or survivors     | marks |
 *   compacting  | survivors | area ...                 | tables |
 *
 * Copying moves the survivors between the outer thirds, so that the area is reused in place. Survivors and area
 * together stay within half of heap_size, which leaves room for all of them to survive.
 */
#include "heap.h"

#include <limits.h>

enum {
    KB = 1 << 10,
    SLACK = (HEAP_SLACK_WORDS + 1) * WORD,
    LARGEST_HEAP = 2000 << 20,
    BYTES_PER_MARK_BYTE = BYTES_PER_MARK * CHAR_BIT,
    /* With less than this fraction free, the program would do little but collect. */
    LEAST_FREE_FRACTION = 64,
    /* Under stress, a collection comes when this fraction of the live data has been allocated. */
    STRESS_FRACTION = 32,
};

Heap clean_heap;
Word clean_collector_milliseconds;

static struct {
    Word ceiling;
    Word third_words;
    Word copy_capacity, compact_capacity;
    Word stack_bytes;
    Word collections;
    bool copying;
} state;

static bool is_stressed(void) { return !IS_BOARD && has_flag(FLAG_STRESS); }
static bool collects_always(void) { return !IS_BOARD && has_flag(FLAG_ALWAYS); }
static bool is_copying(void) { return !IS_BOARD && state.copying; }

static void vacate(Range range)
{
    if (is_stressed())
        clean_poison(range);
    else
        clean_platform_release(range);
}

static void copy(void)
{
    Range whole = clean_heap.whole, old = clean_heap.survivors, from = whole;
    Word *to = whole.start;
    if (old.start == whole.start)
        to = from.end = whole.end - state.third_words;
    else
        from.start += state.third_words;
    clean_heap.survivors = (Range){to, clean_copy(from, to, (uint8_t *)whole.end, &state.stack_bytes)};
    vacate(old);
}

/* Gives the part of the heap that has fallen out of use. */
static Range collect(void)
{
    if (is_copying()) {
        copy();
        return clean_heap.area;
    }
    Range used = {clean_heap.whole.start, clean_machine.heap};
    clean_heap.survivors.end = clean_compact(used, &state.stack_bytes);
    return (Range){clean_heap.survivors.end, used.end + table_words(used)};
}

/* Compacting costs over ten times as much, which its larger area repays only when copying has little room left. */
static bool should_copy(Word live, Word needed)
{
    /* Sliding leaves the oldest nodes in place, which would hide a stale pointer from -gcalways. */
    bool takes_turn = is_stressed() && !collects_always() && state.collections & 2;
    bool compacts_anyway = IS_BOARD || has_flag(FLAG_COMPACT) || takes_turn;
    return !compacts_anyway && (uint64_t)live + needed + SLACK <= state.copy_capacity / 8 * 7;
}

/* An area in proportion to the work of a collection keeps the collector's share of the time bounded. */
static Word wanted_bytes(Word live)
{
    Word work = live + state.stack_bytes;
    if (is_stressed())
        return collects_always() ? 0 : work / STRESS_FRACTION;
    uint64_t bytes = (uint64_t)work * heap_size_multiple / MULTIPLE_UNIT;
    /* While the area is small, memory is cheaper than collections. */
    bytes += bytes < initial_heap_size ? bytes : initial_heap_size;
    return bytes > LARGEST_HEAP ? LARGEST_HEAP : bytes < initial_heap_size ? initial_heap_size : bytes;
}

static _Noreturn void heap_full(void)
{
    const char *advice = state.ceiling < heap_size ? "the system gives no more" : "-h sets a larger one";
    clean_fail("the heap is full at %uk; %s", state.ceiling / KB,
               IS_BOARD ? "it has what the stack (-s) leaves, unless -h sets less" : advice);
}

/* Chooses the next collector, and an area in which `needed` bytes fit below the limit. */
static void open_area(Word needed)
{
    Word live = range_bytes(clean_heap.survivors);
    state.copying = should_copy(live, needed);
    Word capacity = is_copying() ? state.copy_capacity : state.compact_capacity;
    if ((uint64_t)live + needed + SLACK + capacity / LEAST_FREE_FRACTION > capacity)
        heap_full();
    if (!IS_BOARD && !state.copying && clean_heap.survivors.start != clean_heap.whole.start)
        copy();

    Word *start = is_copying() ? clean_heap.whole.start + state.third_words : clean_heap.survivors.end;
    Word bytes = needed + SLACK + least(wanted_bytes(live), capacity - live - needed - SLACK);
    clean_heap.area = (Range){start, start + bytes / WORD};
    clean_machine.heap = start;
    clean_machine.heap_limit = collects_always() ? start + needed / WORD : clean_heap.area.end - HEAP_SLACK_WORDS;
}

static void report(bool copied)
{
    if (has_flag(FLAG_REPORT_HEAP))
        clean_report("Heap use after %s: %u bytes\n", copied ? "copying" : "compacting",
                     range_bytes(clean_heap.survivors));
    if (has_flag(FLAG_REPORT_STACK))
        clean_report("Stack use: %u bytes\n", state.stack_bytes);
}

static Word milliseconds(void) { return !IS_BOARD && has_flag(FLAG_REPORT_TIME) ? clean_platform_milliseconds() : 0; }

static void check_under_stress(void)
{
    if (is_stressed())
        clean_check_graph();
}

/* Called by the assembly, with clean_machine filled in. `needed` is a multiple of a word. */
void clean_collect_for(Word needed)
{
    Word started = milliseconds();
    check_under_stress();
    Range vacated = collect();
    state.collections++;
    report(is_copying());
    if (is_stressed())
        clean_note_peaks(range_bytes(clean_heap.survivors), state.stack_bytes);
    open_area(needed);
    if (!is_stressed() && contains(clean_heap.area, vacated.start))
        vacated.start = clean_heap.area.end;
    vacate(vacated);
    check_under_stress();
    clean_collector_milliseconds += milliseconds() - started;
}

/* Room for copying a heap of `size` bytes, with the marks after it. */
static Range reserve_thirds(Word size)
{
    Range reserved = clean_platform_reserve(size + size / 2 + size / 32);
    state.third_words = range_bytes(reserved) / (BYTES_PER_MARK_BYTE + 1) * (BYTES_PER_MARK_BYTE / WORD) / 3;
    return (Range){reserved.start, reserved.start + 3 * state.third_words};
}

void clean_open_heap(void)
{
    if (is_stressed() && !clean_check_graph)
        clean_fail("-gcstress is left out at -Os, and so is -gcalways");
    if (!heap_size)
        heap_size = clean_platform_heap_size();
    Word size = least(heap_size, LARGEST_HEAP);
    clean_heap.whole = IS_BOARD ? clean_platform_reserve(size) : reserve_thirds(size);
    clean_heap.survivors = (Range){clean_heap.whole.start, clean_heap.whole.start};

    state.ceiling = least(size, range_bytes(clean_heap.whole));
    state.copy_capacity = least(state.ceiling / 2, state.third_words * WORD);
    Word chunks = state.ceiling / WORD / (CHUNK_WORDS + CHUNK_TABLE_WORDS);
    state.compact_capacity = chunks ? (chunks - 1) * CHUNK_WORDS * WORD : 0;
    open_area(0);
}
