/* How the heap uses memory. The argument names the test. */
#include "heap/zones.h"
#include "options.h"
#include "test.h"

#include <sys/mman.h>
#include <unistd.h>

static Node list;
static Word most_resident;

static Word resident_bytes(void)
{
    Word bytes = range_bytes(clean_heap.whole), mark_bytes = clean_reserve_zones ? bytes / 64 : 0;
    Word page = getpagesize(), pages = (bytes + mark_bytes) / page, count = 0;
    unsigned char states[pages];
    CHECK(!mincore(clean_heap.whole.start, pages * page, states));
    while (pages--)
        count += states[pages] & 1;
    return count * page;
}

/* Pages go only here, so the peak is directly before one of these calls, or at the end. */
int __real_madvise(void *start, size_t bytes, int advice);
int __wrap_madvise(void *start, size_t bytes, int advice)
{
    most_resident = greatest(most_resident, resident_bytes());
    return __real_madvise(start, bytes, advice);
}

/* Makes the list this long, and garbage of so many bytes. */
static void live_on(Word bytes, Word garbage)
{
    enum { PIECE_WORDS = 1000, CELL_BYTES = (PIECE_WORDS + 5) * WORD };
    static Word length;
    for (; length > bytes / CELL_BYTES; length--)
        list = (Node)list[FIELDS + 1];
    for (Word made = 0; made < garbage || length < bytes / CELL_BYTES; made += CELL_BYTES) {
        reserve(CELL_BYTES / WORD);
        Node string = MAKE(CORE(STRING), PIECE_WORDS * WORD);
        memset(allocate(PIECE_WORDS), 1, PIECE_WORDS * WORD);
        Node cell = MAKE(CONS_HEADER, (Word)string, (Word)list);
        if (length < bytes / CELL_BYTES) {
            list = cell;
            length++;
        }
    }
}

static void stay_within_the_ceiling(void)
{
    static const uint8_t PERCENTS[] = {5, 20, 2, 30, 10, 45, 93, 15, 49, 1, 93, 0};
    for (Word i = 0; i < COUNT(PERCENTS); i++)
        live_on(clean_heap_size / 100 * PERCENTS[i], clean_heap_size / (1 + i % 3));
    CHECK(greatest(most_resident, resident_bytes()) <= clean_heap_size + 4 * getpagesize());
    CHECK(most_resident > clean_heap_size / 10 * 9);
    live_on(0, 8 * clean_heap_size);
    CHECK(resident_bytes() < 2 << 20);
}

static void shrink_gradually(void)
{
    enum { MOST_LIVE = 8 << 20, LEAST_LIVE = 64 << 10 };
    live_on(MOST_LIVE, 0);
    CHECK(!clean_reserve_zones && resident_bytes() >= MOST_LIVE);
    for (Word live = MOST_LIVE; live > LEAST_LIVE; live -= live / 8) {
        live_on(live, 0);
        clean_collect_for(0);
    }
    CHECK(resident_bytes() < MOST_LIVE / 2);
}

static void discount_bulk(void)
{
    enum { LIVE = 16 << 20 };
    live_on(LIVE, 0);
    clean_collect_for(0);
    CHECK(range_bytes(clean_heap.area) > LIVE && range_bytes(clean_heap.area) < 2 * LIVE);
}

static void use_given_memory(void)
{
    extern Word clean_caf_list;
    static Word memory[8000];
    static struct {
        Word link, state;
        Node field;
    } caf;
    memset(memory, 0xff, sizeof memory);
    CHECK(!clean_open_heap_in((Range){memory, memory + HEAP_SLACK_WORDS}));
    CHECK(clean_open_heap_in((Range){memory, memory + COUNT(memory) - 1}));
    live_on(sizeof memory * 3 / 4, 100 * sizeof memory);
    CHECK(contains((Range){memory, memory + COUNT(memory)}, list) && memory[COUNT(memory) - 1] == UINT32_MAX);

    caf.state = 1;
    caf.field = list;
    clean_caf_list = (Word)&caf.state;
    Word resume = clean_machine.resume;
    clean_forget_heap();
    clean_empty_heap();
    clean_machine.resume = resume;
    clean_collect_for(0);
    CHECK(!caf.state && !range_bytes(clean_heap.survivors));
}

void run_test(void)
{
    static Held held;
    list = NIL;
    hold(&held, &list, 1);
    if (!strcmp(global_argv[1], "ceiling"))
        stay_within_the_ceiling();
    else if (!strcmp(global_argv[1], "shrink"))
        shrink_gradually();
    else if (!strcmp(global_argv[1], "bulk"))
        discount_bulk();
    else
        use_given_memory();
}
