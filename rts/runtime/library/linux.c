/* A library on Linux. Threads take turns. The stack is a mapping, and the host's signals are left alone. */
#include "exit.h"
#include "host.h"
#include "options.h"
#include "platform/linux_stack.h"
#include "platform/stream.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* For C and signal handlers. The guard below it stops those that take more. */
    RESERVE = 256 * KB,
};

/* One word holds the lock and names its thread, so that a signal handler never waits for the thread that it is in. */
static Word owner, waiters;

bool clean_host_has_lock(void) { return __atomic_load_n(&owner, __ATOMIC_RELAXED) == (Word)pthread_self(); }

bool clean_host_lock(void)
{
    Word self = (Word)pthread_self();
    for (;;) {
        Word seen = 0;
        if (__atomic_compare_exchange_n(&owner, &seen, self, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return true;
        if (seen == self)
            return false;
        __atomic_add_fetch(&waiters, 1, __ATOMIC_SEQ_CST);
        syscall(SYS_futex, &owner, FUTEX_WAIT_PRIVATE, seen, NULL);
        __atomic_sub_fetch(&waiters, 1, __ATOMIC_SEQ_CST);
    }
}

void clean_host_unlock(void)
{
    __atomic_store_n(&owner, 0, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&waiters, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &owner, FUTEX_WAKE_PRIVATE, 1);
}

static bool map_stack(Layout *layout)
{
    Word bytes = (clean_ab_stack_size ? clean_ab_stack_size : DEFAULT_STACK) & -sizeof(double);
    if (bytes > LARGEST_STACK)
        return false;
    Word *start =
        mmap(NULL, GUARD + RESERVE + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED || mprotect(start, GUARD, PROT_NONE))
        return false;
    layout->stack_limit = start + (GUARD + RESERVE) / WORD;
    layout->stack = (Range){start + GUARD / WORD, layout->stack_limit + bytes / WORD};
    return true;
}

bool clean_host_lay_out(Layout *layout, void *memory, size_t bytes)
{
    layout->heap = aligned_within(memory, bytes);
    return layout->stack.start || map_stack(layout);
}

void clean_host_call(void (*action)(const void *), const void *argument, Word *top)
{
    clean_call_on_stack(action, argument, top);
}

/* Each thread has the results of its last call, which are freed when its next call ends, or when it does. */
typedef struct Kept {
    struct Kept *next;
    double contents[];
} Kept;

static Kept *new_results;
static pthread_key_t last_results;
static bool has_key;

static void release(void *list)
{
    for (Kept *kept = list, *next; kept; kept = next) {
        next = kept->next;
        free(kept);
    }
}

void *clean_host_keep(const Layout *layout, Word bytes)
{
    (void)layout;
    has_key = has_key || !pthread_key_create(&last_results, release);
    Kept *kept = has_key ? malloc(sizeof *kept + bytes) : NULL;
    if (!kept)
        clean_fail("the system has no memory for a result of %u bytes", bytes);
    kept->next = new_results;
    new_results = kept;
    return kept->contents;
}

void clean_host_end_call(void)
{
    if (!has_key)
        return;
    release(pthread_getspecific(last_results));
    pthread_setspecific(last_results, new_results);
    new_results = NULL;
}

void clean_host_give_up(const char *message)
{
    clean_stream_flush(STANDARD_OUTPUT);
    clean_report("Run time error: %s\n", message);
    clean_platform_exit(FAILURE);
}
