/* The module Board's queue from interrupts. Where this file is linked, clean_queue_interrupt is the vector of each
 * external interrupt for which the program has no handler. All here is changed with interrupts masked. */
#include "exit.h"
#include "platform/board/board.h"

/* Each has a bit for each interrupt. */
enum { NVIC_ISER = 0xe000e100, NVIC_ICER = 0xe000e180, NVIC_ISPR = 0xe000e200, NVIC_ICPR = 0xe000e280 };

enum { MOST_SOURCES = 8, MOST_EVENTS = 32 };

/* From the linker script: its address is the number of vectors. */
extern char clean_interrupt_count[];

typedef struct {
    const volatile Word *data; /* null for one that is watched */
    uint16_t interrupt;
    bool waits; /* whether it has come while the queue was full, and is off for that */
} Source;

static Source sources[MOST_SOURCES];
static Word source_count;

static struct {
    Word oldest, count;
    Word words[MOST_EVENTS];
    uint16_t interrupts[MOST_EVENTS];
} queue;

static Word mask_interrupts(void)
{
    Word was_masked;
    __asm__ volatile("mrs %0, primask; cpsid i" : "=r"(was_masked) : : "memory");
    return was_masked;
}

static void restore_interrupts(Word was_masked)
{
    __asm__ volatile("msr primask, %0; isb" : : "r"(was_masked) : "memory");
}

static void set_bit(Word registers, Word interrupt)
{
    REGISTER(registers + interrupt / WORD_BITS * WORD) = 1u << interrupt % WORD_BITS;
    __asm__ volatile("dsb" : : : "memory");
}

static Source *find(Word interrupt)
{
    for (Source *source = sources; source != sources + source_count; source++)
        if (source->interrupt == interrupt)
            return source;
    return NULL;
}

void clean_queue_interrupt(void)
{
    Word was_masked = mask_interrupts(), interrupt = exception_number() - FIRST_INTERRUPT;
    Source *source = find(interrupt);
    if (!source)
        clean_fail("IRQ %d has no handler", (int)interrupt);
    source->waits = queue.count == MOST_EVENTS;
    if (source->waits || !source->data)
        set_bit(NVIC_ICER, interrupt);
    if (!source->waits) {
        Word place = (queue.oldest + queue.count++) % MOST_EVENTS;
        queue.interrupts[place] = interrupt;
        queue.words[place] = source->data ? *source->data : 0;
    }
    restore_interrupts(was_masked);
}

void clean_listen(Word interrupt, const volatile Word *data)
{
    __asm__("" : : "r"(clean_queue_interrupt)); /* so that the linker keeps it */
    if (interrupt >= (Word)clean_interrupt_count)
        clean_fail("the board has no IRQ %d", (int)interrupt);
    Word was_masked = mask_interrupts();
    Source *source = find(interrupt);
    if (!source && source_count == MOST_SOURCES)
        clean_fail("at most %u interrupts can queue events", MOST_SOURCES);
    source = source ? source : &sources[source_count++];
    source->data = data;
    source->interrupt = interrupt;
    set_bit(NVIC_ISER, interrupt);
    restore_interrupts(was_masked);
}

/* Until it was served, the device kept the interrupt pending. That is cleared, unless it still asks. */
void clean_watch(Word interrupt)
{
    if (find(interrupt))
        set_bit(NVIC_ICPR, interrupt);
    clean_listen(interrupt, NULL);
}

int clean_has_event(void) { return *(volatile Word *)&queue.count != 0; }

/* A masked interrupt ends `wfi` too, so none can slip in between the test and the sleep. */
Word clean_take_event(Word *word)
{
    Word was_masked = mask_interrupts();
    while (!queue.count)
        __asm__ volatile("dsb; wfi; cpsie i; isb; cpsid i" : : : "memory");
    Word interrupt = queue.interrupts[queue.oldest];
    *word = queue.words[queue.oldest];
    queue.oldest = (queue.oldest + 1) % MOST_EVENTS;
    queue.count--;
    for (Source *source = sources; source != sources + source_count; source++)
        if (source->waits) {
            source->waits = false;
            set_bit(NVIC_ISPR, source->interrupt);
            set_bit(NVIC_ISER, source->interrupt);
        }
    restore_interrupts(was_masked);
    return interrupt;
}
