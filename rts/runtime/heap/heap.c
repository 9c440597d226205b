/* The heap's policy: which collector runs, and how much may be allocated before it runs again. */
#include "heap.h"
#include "census.h"
#include "compact.h"
#include "exit.h"
#include "finalizers.h"
#include "machine.h"
#include "options.h"
#include "roots.h"
#include "stress.h"
#include "zones.h"

enum {
    KB = 1 << 10,
    MB = 1 << 20,
    SLACK = (HEAP_SLACK_WORDS + 1) * WORD,
    LARGEST_HEAP = 2000 * MB,
    /* With less than this fraction free, the program would do little but collect. */
    LEAST_FREE_FRACTION = 64,
    /* Under stress, a collection comes when this fraction of the live data has been allocated. */
    STRESS_FRACTION = 32,
    /* An area that has outgrown the cache gets this many times its size more, up to CHEAP_MEMORY. */
    BONUS_FACTOR = 4,
    CHEAP_MEMORY = 5 * MB,
    /* Copying nodes one by one costs about this many times as much as copying their bytes in bulk. */
    NODE_COST = 4,
    /* Compacting costs about this many times as much as copying. */
    COMPACTION_COST = 3,
};

Word clean_collector_milliseconds;

static struct {
    Word ceiling;
    Word stack_bytes;
    Word collections;
    bool has_zones, copies;
    bool owns_pages; /* without zones: whether the memory is the system's, and not a host program's */
} state;

static bool is_stressed(void) { return !IS_BOARD && has_flag(FLAG_STRESS); }
static bool collects_always(void) { return !IS_BOARD && has_flag(FLAG_ALWAYS); }
static bool has_zones(void) { return !IS_BOARD && state.has_zones; }
static bool is_profiled(void) { return !IS_BOARD && clean_take_census; }
static bool copies(void) { return !IS_BOARD && state.copies; }

/* What the compactor's bits leave. */
static Word compact_capacity(void)
{
    Word words = state.ceiling / WORD;
    return (words - (words + WORD_BITS) / (WORD_BITS + 1)) * WORD;
}

/* An area in proportion to the work of a collection keeps the collector's share of the time bounded. The least area is
 * one that stays in the cache. Past that, memory is for a while cheaper than collections. */
static Word wanted_bytes(Word taken, Word bulk)
{
    Word work = taken + state.stack_bytes;
    if (is_stressed())
        return collects_always() ? 0 : work / STRESS_FRACTION;
    work -= bulk - bulk / NODE_COST;
    uint64_t proportional = (uint64_t)work * clean_heap_size_multiple / MULTIPLE_UNIT;
    if (proportional <= clean_initial_heap_size / 2)
        return clean_initial_heap_size;
    Word bytes = proportional < LARGEST_HEAP ? proportional : LARGEST_HEAP;
    return bytes + least(bytes, CHEAP_MEMORY / BONUS_FACTOR) * BONUS_FACTOR;
}

/* Compacting repays its cost when its area is that much larger than the one that copying has room for. */
static bool should_copy(Word taken, Word wanted)
{
    /* Sliding leaves the oldest nodes in place, which would hide a stale pointer from -gcalways. */
    bool takes_turn = is_stressed() && !collects_always() && state.collections & 2;
    Word capacity = copy_capacity(state.ceiling);
    if (has_flag(FLAG_COMPACT) || takes_turn || taken >= capacity)
        return false;
    return capacity - taken > least(wanted, compact_capacity() - taken) / COMPACTION_COST;
}

static _Noreturn void heap_full(void)
{
    const char *advice = state.ceiling < clean_heap_size ? "the system gives no more" : "-h sets a larger one";
    if (IS_LIBRARY && !state.has_zones && !state.owns_pages)
        advice = "clean_init sets a larger one";
    clean_fail("the heap is full at %uk; %s", state.ceiling / KB,
               IS_BOARD ? "it has what the stack (-s) leaves, unless -h sets less" : advice);
}

void clean_require_fit(Word bytes)
{
    if (bytes > state.ceiling)
        heap_full();
}

static bool has_room_for(Word bytes)
{
    Word capacity = compact_capacity(), taken = range_bytes(clean_heap.survivors) + SLACK;
    return bytes <= capacity && taken + capacity / LEAST_FREE_FRACTION <= capacity - bytes;
}

/* Without zones: gives back the pages past `end` if the heap has reached twice as far since that was last done. */
static void release_tail(Word *end)
{
    static Word most_bytes;
    if (IS_BOARD || !state.owns_pages)
        return;
    Word bytes = range_bytes((Range){clean_heap.whole.start, end});
    if (bytes < most_bytes / 2)
        clean_platform_release((Range){end, clean_heap.whole.end});
    else if (bytes < most_bytes)
        return;
    most_bytes = bytes;
}

/* Chooses the next collector, and an area in which `needed` bytes fit below the limit. */
static void open_area(Word needed)
{
    if (!has_room_for(needed))
        heap_full();
    Word taken = range_bytes(clean_heap.survivors) + needed + SLACK, *start = clean_heap.survivors.end;
    /* What is asked for in advance is nearly always a string or an array. */
    Word wanted = wanted_bytes(taken, clean_heap.bulk_bytes + needed);
    if (is_profiled())
        wanted = least(wanted, clean_bytes_until_census());
    if (has_zones()) {
        state.copies = should_copy(taken, wanted);
        start = clean_arrange_zones(state.copies);
    }
    Word capacity = copies() ? copy_capacity(state.ceiling) : compact_capacity();
    Word bytes = needed + SLACK + least(wanted, capacity - taken);
    release_tail(start + bytes / WORD);
    clean_heap.area = (Range){start, start + bytes / WORD};
    clean_machine.heap = start;
    clean_machine.heap_limit = collects_always() ? start + needed / WORD : clean_heap.area.end - HEAP_SLACK_WORDS;
    if (has_zones())
        clean_trim_zones();
}

static void collect(Word needed)
{
    Range allocated = {clean_heap.area.start, clean_machine.heap};
    if (has_zones() && !copies())
        clean_note_compaction();
    state.stack_bytes = copies() ? clean_copy_to_other_zone() : clean_compact();
    if (is_profiled())
        clean_take_census(range_bytes(allocated), state.stack_bytes, needed);
    if (has_flag(FLAG_REPORT_HEAP))
        clean_report("Heap use after %s: %u bytes\n", copies() ? "copying" : "compacting",
                     range_bytes(clean_heap.survivors));
    if (has_flag(FLAG_REPORT_STACK))
        clean_report("Stack use: %u bytes\n", state.stack_bytes);
}

/* Poisons what of a range the survivors do not take. They start at its start, or lie apart from it. */
static void poison_outside_survivors(Range range)
{
    if (range.start >= clean_heap.survivors.start && range.start < clean_heap.survivors.end)
        range.start = clean_heap.survivors.end;
    if (range.start < range.end)
        clean_poison(range);
}

static void collect_under_stress(Word needed)
{
    clean_check_graph();
    Heap before = clean_heap;
    collect(needed);
    Range survivors = clean_heap.survivors;
    clean_note_peaks(range_bytes(survivors), state.stack_bytes);
    state.collections++;
    open_area(needed);
    poison_outside_survivors(before.survivors);
    poison_outside_survivors(before.area);
    poison_outside_survivors(survivors);
    clean_check_graph();
}

static Word milliseconds(void) { return !IS_BOARD && has_flag(FLAG_REPORT_TIME) ? clean_platform_milliseconds() : 0; }

void clean_collect_for(Word needed)
{
    Word started = milliseconds();
    if (is_stressed()) {
        collect_under_stress(needed);
    } else {
        collect(needed);
        open_area(needed);
    }
    if (!IS_BOARD)
        clean_collector_milliseconds += milliseconds() - started;
}

Node clean_allocate(Word words)
{
    if (clean_machine.heap_limit - clean_machine.heap < (ptrdiff_t)words)
        clean_collect_for(words * WORD);
    clean_machine.heap += words;
    return clean_machine.heap - words;
}

static void empty_heap(void)
{
    clean_heap.survivors = (Range){clean_heap.whole.start, clean_heap.whole.start};
    clean_heap.bulk_bytes = 0;
}

static void take_memory(Range memory)
{
    clean_heap.whole = memory;
    state.ceiling = least(range_bytes(memory), LARGEST_HEAP);
}

void clean_open_heap(void)
{
    if (is_stressed() && !clean_check_graph)
        clean_fail("-gcstress is left out at -Os, and so is -gcalways");
    Word bytes = least(clean_heap_size ? clean_heap_size : clean_platform_heap_size(), LARGEST_HEAP);
    if (!IS_BOARD) {
        clean_heap_size = clean_heap_size ? clean_heap_size : bytes;
        bytes += SLACK; /* which no live data can use */
    }
    if (IS_BOARD || !clean_reserve_zones) {
        take_memory(clean_platform_reserve(bytes));
        state.owns_pages = true;
    } else {
        state.ceiling = clean_reserve_zones(bytes);
        state.has_zones = true;
    }
    empty_heap();
    open_area(0);
}

bool clean_open_heap_in(Range memory)
{
    state.has_zones = state.copies = state.owns_pages = false;
    take_memory(memory);
    empty_heap();
    if (!has_room_for(0))
        return false;
    open_area(0);
    return true;
}

void clean_forget_heap(void)
{
    clean_forget_roots();
    if (clean_forget_finalizers)
        clean_forget_finalizers();
    clean_machine.resume = state.stack_bytes = 0;
}

void clean_empty_heap(void)
{
    empty_heap();
    open_area(0);
}
