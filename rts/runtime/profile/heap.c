/* The heap profiler: after a collection, counts the live nodes by their first word, with memory of its own.
 *
 * A node counts for the first root that leads to it. The roots are taken in the order in which they will outlive each
 * other: the CAFs, and then the frames from the outermost inwards.
 *
 * A large array or string counts already in the collection that makes room for it, since no other may ever see it.
 */
#include "exit.h"
#include "heap/census.h"
#include "heap/frame_map.h"
#include "heap/roots.h"
#include "heap/space.h"
#include "machine.h"
#include "recorder.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Collections come whenever the largest of these has been allocated: some bytes, a fraction of the live data and
     * the stack, and a fraction of all that was allocated before. The last keeps their number low in a long run. */
    LEAST_INTERVAL = 16 << 10,
    WORK_FRACTION = 4,
    PAST_FRACTION = 32,
    /* Where they come more often anyway, they get a census at a new peak, or after this fraction of the past. */
    CENSUS_FRACTION = 256,
    LEAST_COUNTED_REQUEST = LEAST_INTERVAL,
    BUCKETS = 1021,
};

/* These two are as in the file. */
typedef struct {
    Word holder, header, element, nodes, bytes;
} Row;

typedef struct {
    Word allocated_low, allocated_high, stack_bytes, count;
    Row rows[];
} Census;

/* In a hash table. A link is an index plus one. */
typedef struct {
    Row row;
    Word link;
} Entry;

/* Frames in a row that wait at one address, with the frames of the C code that they called. */
typedef struct {
    Word resume;
    Word *start, *end;
} Span;

typedef struct {
    void *items;
    Word count, room;
} Vector;

static struct {
    uint64_t allocated, next_census, peak;
    uint64_t clock; /* `allocated` with the latest request, which may not all be used */
    Word work;
    Word *stack_end;
    Part first, *last;
} history = {.last = &history.first};

static struct {
    Vector seen;        /* a bit for each word of the survivors */
    Vector stack_roots; /* a bit for each word of `stack` */
    Vector pending, entries, spans;
    Word buckets[BUCKETS];
    Range stack; /* empty unless holders are wanted */
    Word holder;
    jmp_buf out_of_memory;
} census;

static void *allocate(void *old, Word count, Word item_bytes)
{
    void *memory = reallocarray(old, count, item_bytes);
    if (!memory)
        longjmp(census.out_of_memory, true);
    return memory;
}

INLINE void *append(Vector *vector, Word item_bytes)
{
    if (UNLIKELY(vector->count == vector->room)) {
        vector->room = 2 * vector->room + BUCKETS;
        vector->items = allocate(vector->items, vector->room, item_bytes);
    }
    return (char *)vector->items + vector->count++ * item_bytes;
}

#define APPEND(vector, Type) (*(Type *)append(&(vector), sizeof(Type)))

static void make_bits(Vector *bits, Range range)
{
    Word words = range_bytes(range) / WORD / WORD_BITS + 1;
    bits->items = memset(allocate(NULL, words, WORD), 0, words * WORD);
}

INLINE bool has_bit(Vector bits, Word index)
{
    return ((Word *)bits.items)[index / WORD_BITS] >> index % WORD_BITS & 1;
}
INLINE void set_bit(Vector bits, Word index) { ((Word *)bits.items)[index / WORD_BITS] |= 1u << index % WORD_BITS; }

/* Tells whether this is in the heap, and is met for the first time. */
INLINE bool see(const Word *object)
{
    Word index = object - clean_heap.survivors.start;
    if (!contains(clean_heap.survivors, object) || has_bit(census.seen, index))
        return false;
    set_bit(census.seen, index);
    return true;
}

static void follow(Node *slot)
{
    if (see(*slot))
        APPEND(census.pending, Node) = *slot;
}

static Row *row_for(Node node)
{
    Word header = node[HEADER], element = header == CORE(ARRAY) ? node[ELEMENT_DESCRIPTOR] : 0;
    Word *bucket = &census.buckets[(census.holder + header + element) % BUCKETS];
    for (Word link = *bucket; link;) {
        Entry *entry = (Entry *)census.entries.items + link - 1;
        if (entry->row.header == header && entry->row.holder == census.holder && entry->row.element == element)
            return &entry->row;
        link = entry->link;
    }
    Entry *entry = &APPEND(census.entries, Entry);
    *entry = (Entry){{census.holder, header, element, 0, 0}, *bucket};
    *bucket = census.entries.count;
    return &entry->row;
}

/* A block of fields counts with the first node that has it. */
static void count_node(Node node)
{
    Word header = node[HEADER], words = 0;
    if (has_block(header) && see((Word *)node[BLOCK])) {
        words = field_count(header) - 1;
        for (Word field = block_pointer_count(header); field--;)
            follow((Node *)node[BLOCK] + field);
    }
    words += clean_scan_node(node, follow);
    Row *row = row_for(node);
    row->nodes++;
    row->bytes += words * WORD;
}

static void count_from(Node *root, Word holder)
{
    census.holder = holder;
    follow(root);
    while (census.pending.count)
        count_node(((Node *)census.pending.items)[--census.pending.count]);
}

static bool wants_holders(void) { return census.stack.start; }

/* Those on the stack come innermost first, so they are put off. */
static void take_roots(Node **slots, Node **end)
{
    for (; slots != end; slots++)
        if (contains(census.stack, *slots))
            set_bit(census.stack_roots, (Word *)*slots - census.stack.start);
        else
            count_from(*slots, wants_holders() ? (Word)*slots : 0);
}

void clean_return_to_c(void);

static void find_spans(void)
{
    Span *span = NULL;
    FrameLayout layout;
    for (Word *frame = clean_machine.frame, resume = clean_machine.resume; resume;) {
        if (resume == (Word)clean_return_to_c) {
            resume = frame[1];
            frame = (Word *)frame[0];
            continue;
        }
        if (!span || span->resume != resume) {
            Word *start = span ? span->end : census.stack.start;
            span = &APPEND(census.spans, Span);
            *span = (Span){resume, start, start};
            clean_frame_layout(resume, &layout);
        }
        resume = frame[layout.return_slot];
        span->end = frame += layout.words;
    }
}

static void count_from_frames(void)
{
    find_spans();
    const Span *spans = census.spans.items;
    for (const Span *span = spans + census.spans.count; span-- != spans;)
        for (Word *slot = span->start; slot < span->end; slot++)
            if (has_bit(census.stack_roots, slot - census.stack.start))
                count_from((Node *)slot, span->resume);
}

/* The innermost frame is that of the runtime's routine which makes the node, so the next one is to have it. */
static void count_request(Word bytes)
{
    const Span *spans = census.spans.items;
    Word holder = census.spans.count ? spans[census.spans.count > 1].resume : 0;
    APPEND(census.entries, Entry) = (Entry){.row = {.holder = holder, .nodes = 1, .bytes = bytes}};
}

static void add_to_history(Word stack_bytes)
{
    Word count = census.entries.count, bytes = sizeof(Census) + count * sizeof(Row);
    Part *part = allocate(NULL, 1, sizeof(Part) + bytes);
    Census *record = (Census *)(part + 1);
    *record = (Census){(Word)history.clock, history.clock >> WORD_BITS, stack_bytes, count};
    for (Word i = 0; i < count; i++)
        record->rows[i] = ((const Entry *)census.entries.items)[i].row;
    *part = (Part){NULL, bytes / WORD, (const Word *)record};
    __atomic_store_n(&history.last->next, part, __ATOMIC_RELEASE);
    history.last = part;
}

static void count_all(bool is_peak)
{
    if (is_peak)
        census.stack = (Range){__builtin_frame_address(0), history.stack_end};
    make_bits(&census.seen, clean_heap.survivors);
    make_bits(&census.stack_roots, census.stack);
    clean_visit_roots(clean_heap.survivors, take_roots);
    if (is_peak)
        count_from_frames();
}

static void clear_census(void)
{
    free(census.seen.items);
    free(census.stack_roots.items);
    free(census.pending.items);
    free(census.entries.items);
    free(census.spans.items);
    memset(&census, 0, sizeof census);
}

void clean_take_census(Word allocated_bytes, Word stack_bytes, Word needed_bytes)
{
    Word live = range_bytes(clean_heap.survivors);
    volatile Word request = needed_bytes < LEAST_COUNTED_REQUEST ? 0 : needed_bytes; /* lives across setjmp */
    uint64_t total = (uint64_t)live + request;
    history.allocated += allocated_bytes;
    history.work = live + stack_bytes;
    if (history.clock < history.allocated + request)
        history.clock = history.allocated + request;
    bool is_peak = total > history.peak;
    if (!is_peak && history.clock < history.next_census)
        return;
    history.next_census = history.clock + history.clock / CENSUS_FRACTION;
    int programs_errno = errno;
    if (setjmp(census.out_of_memory)) {
        clean_report("The heap profile leaves out %u live bytes: there is no memory to count them with\n", live);
    } else {
        count_all(is_peak);
        if (request)
            count_request(request);
        add_to_history(stack_bytes);
        if (is_peak)
            history.peak = total;
    }
    clear_census();
    errno = programs_errno;
}

Word clean_bytes_until_census(void)
{
    uint64_t share_of_past = history.allocated / PAST_FRACTION;
    return greatest(greatest(LEAST_INTERVAL, history.work / WORK_FRACTION),
                    share_of_past < UINT32_MAX ? share_of_past : UINT32_MAX);
}

static void start(Range stack) { history.stack_end = stack.end; }

const Profiler clean_profiler = {HEAP_PROFILE, start, &history.first};
