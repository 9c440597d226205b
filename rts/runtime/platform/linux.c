/* The platform layer for Linux. */
#include "exit.h"
#include "linux_locale.h"
#include "linux_stack.h"
#include "options.h"
#include "platform.h"

#include <asm/hwcap.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The C library and signal handlers run on the Clean stack too, however small -s is. */
    C_STACK = 64 * KB,
    SIGNAL_STACK = 64 * KB,
    LARGEST_DEFAULT_HEAP = 1536 * MB,
};

static Range guard;

_Noreturn void clean_switch_stack(void (*program)(void), Word *top);

static Word page_bytes(void) { return sysconf(_SC_PAGESIZE); }
static Word round_to_pages(Word bytes) { return (bytes + page_bytes() - 1) & -page_bytes(); }

static Word *map(Word bytes)
{
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static void require(unsigned long capabilities, unsigned long bit, const char *feature)
{
    if (!(getauxval(capabilities) & bit))
        clean_fail("this processor lacks %s; build the program for it with --cpu", feature);
}

/* A 32-bit kernel does not report ARMv8 itself, but each such core that we build for has the CRC32 instructions. */
void clean_platform_check_processor(void)
{
#if __ARM_ARCH >= 8
    require(AT_HWCAP2, HWCAP2_CRC32, "ARMv8");
#elif defined __ARM_FEATURE_IDIV
    require(AT_HWCAP, HWCAP_IDIVT, "a divider");
#else
    require(AT_HWCAP, HWCAP_VFPv3, "VFPv3");
#endif
}

/* A refused write comes back as an error. Unlike SIG_IGN, a handler is not passed on to child processes. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGSEGV && contains(guard, info->si_addr))
        clean_fail("stack overflow at %uk; -s sets a larger stack", clean_ab_stack_size / KB);
}

static void handle_signals(void *stack)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK}, NULL);
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
    action.sa_flags |= SA_RESETHAND; /* a fault outside the guard then comes again, as a crash */
    sigaction(SIGSEGV, &action, NULL);
}

/* One mapping holds the guard, the stack and the signal stack, in that order. */
void clean_platform_run(void (*program)(void))
{
    if (!clean_ab_stack_size)
        clean_ab_stack_size = DEFAULT_STACK;
    Word guard_bytes = round_to_pages(GUARD), bytes = guard_bytes + round_to_pages(clean_ab_stack_size + C_STACK);
    Word *start = clean_ab_stack_size <= LARGEST_STACK ? map(bytes + SIGNAL_STACK) : NULL;
    if (!start || mprotect(start, guard_bytes, PROT_NONE))
        clean_fail("the system refuses a stack of %uk; -s sets a smaller one", clean_ab_stack_size / KB);
    guard = (Range){start, start + guard_bytes / WORD};
    handle_signals(start + bytes / WORD);
    clean_switch_stack(program, start + bytes / WORD);
}

/* Three quarters of the memory, since a program that takes it all is killed without a word. */
Word clean_platform_heap_size(void)
{
    uint64_t bytes = (uint64_t)(Word)sysconf(_SC_PHYS_PAGES) * (page_bytes() / 4 * 3);
    return bytes < LARGEST_DEFAULT_HEAP ? bytes : LARGEST_DEFAULT_HEAP;
}

static Range reservation;

/* Asks for an eighth more and gives that back, so that some address space is left for C. */
Range clean_platform_reserve(Word bytes)
{
    for (; bytes >= WORD_BITS; bytes -= bytes / 8) {
        Word kept = round_to_pages(bytes), spare = bytes / 8;
        Word *start = map(kept + spare);
        if (start) {
            munmap(start + kept / WORD, spare);
            return reservation = (Range){start, start + bytes / WORD};
        }
    }
    return (Range){NULL, NULL};
}

void clean_platform_unreserve(void) { munmap(reservation.start, range_bytes(reservation)); }

void clean_platform_release(Range range)
{
    Word start = round_to_pages((Word)range.start), end = (Word)range.end & -page_bytes();
    if (start < end)
        madvise((void *)start, end - start, MADV_DONTNEED);
}

Word clean_platform_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool clean_platform_identify(const char *name, FileIdentity *identity)
{
    struct stat status;
    if (stat(name, &status) || !S_ISREG(status.st_mode))
        return false;
    *identity = (FileIdentity){status.st_dev, status.st_ino};
    return true;
}

Word clean_platform_format_real(char text[REAL_TEXT_BYTES], double number)
{
    locale_t earlier = use_plain_locale();
    Word length = snprintf(text, REAL_TEXT_BYTES, "%.15g", number);
    restore_locale(earlier);
    return length;
}
