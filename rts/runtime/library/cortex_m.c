/* A library on a Cortex-M, which assumes nothing of its host: no scheduler, vector, MPU or privilege.
 *
 *   | the heap | the reserve | the stack that Clean may use |
 *
 * Between calls the stack is idle, so its low end holds the results that the host may still read.
 */
#include "exit.h"
#include "host.h"
#include "options.h"
#include "platform/board/board.h"

enum {
    /* The stack gets this fraction of the memory, unless -s says otherwise. */
    STACK_FRACTION = 4,
    /* For the collector, C and interrupt handlers. */
    RESERVE = 1024,
    /* In CONTROL. */
    SPSEL = 2,
};

static bool is_locked;
static Word locking_exception, kept_bytes;

/* Another task has another stack. A handler may have Clean's, but has another exception number. */
bool clean_host_has_lock(void) { return is_locked && exception_number() == locking_exception; }

bool clean_host_lock(void)
{
    if (__atomic_exchange_n(&is_locked, true, __ATOMIC_ACQUIRE))
        return false;
    locking_exception = exception_number();
    kept_bytes = 0;
    return true;
}

void clean_host_unlock(void) { __atomic_store_n(&is_locked, false, __ATOMIC_RELEASE); }

bool clean_host_lay_out(Layout *layout, void *memory, size_t bytes)
{
    Range whole = aligned_within(memory, bytes);
    Word room = range_bytes(whole),
         stack = (clean_ab_stack_size ? clean_ab_stack_size : room / STACK_FRACTION) & -sizeof(double);
    if (room < RESERVE || room - RESERVE <= stack)
        return false;
    layout->stack_limit = whole.end - stack / WORD;
    layout->stack = (Range){layout->stack_limit - RESERVE / WORD, whole.end};
    layout->heap = (Range){whole.start, layout->stack.start};
    return true;
}

#if __ARM_ARCH >= 8
/* Of the stack in use. Without privilege it does nothing. */
static Word exchange_limit(Word limit)
{
    Word control, old;
    __asm__ volatile("mrs %0, control" : "=r"(control));
    if (control & SPSEL)
        __asm__ volatile("mrs %0, psplim; msr psplim, %1" : "=&r"(old) : "r"(limit));
    else
        __asm__ volatile("mrs %0, msplim; msr msplim, %1" : "=&r"(old) : "r"(limit));
    return old;
}
#else
static Word exchange_limit(Word limit) { return limit; }
#endif

void clean_host_call(void (*action)(const void *), const void *argument, Word *top)
{
    Word limit = exchange_limit(0);
    clean_call_on_stack(action, argument, top);
    exchange_limit(limit);
}

/* The first words hold the gate's canary. The next call copies its arguments within RESERVE bytes of its start. */
void *clean_host_keep(const Layout *layout, Word bytes)
{
    char *start = (char *)layout->stack.start + sizeof(double) + kept_bytes;
    if (bytes + RESERVE > (Word)((char *)__builtin_frame_address(0) - start))
        clean_fail("a result of %u bytes does not fit on the stack; -s sets a larger one", bytes);
    kept_bytes += (bytes + sizeof(double) - 1) & -sizeof(double);
    return start;
}

void clean_host_end_call(void) { kept_bytes = 0; }

void clean_host_give_up(const char *message)
{
    clean_report("Run time error: %s\n", message);
    __builtin_trap();
}
