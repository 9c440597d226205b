/* The time profiler: a timer's signal notes the frames that it interrupts.
 *
 * The signal may come at any instruction, so no register and no rule is trusted: the walk reads only the Clean stack,
 * and its effort is bounded. It runs on the signal stack, and writes only to this file's own memory.
 */
#define _GNU_SOURCE
#include "debug/unwind.h"
#include "exit.h"
#include "recorder.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    PERIOD_NANOSECONDS = 4 * 1000 * 1000,
    /* What a sample may cost, however deep the stack is. Passing a frame of a recursion costs 1. */
    MOST_EFFORT = 4096,
    SLOW_EFFORT = 12,
    CACHED_SITES = 2048,
    LOG_WORDS = 512 << 10,
    /* Linux's number for the clock of this thread's time in user mode. As it only advances at a tick that interrupts
     * the program itself, its signal never interrupts a system call. */
    THREAD_USER_CLOCK = -3,
};

/* For guesses about code without rules. */
enum {
    /* Where Clean code keeps its sp while it calls C, which is at most so far above C's. */
    FRAME_POINTER = 11,
    MOST_ARGUMENT_BYTES = 256,
    MOST_WORDS_OF_A_LEAF = 10,
    STEPS_OF_PROOF = 4,
};

typedef struct {
    Word count, is_whole;
    Word addresses[];
} Sample;

enum { SAMPLE_WORDS = sizeof(Sample) / WORD };

/* A code address. Most are plain: their caller is found from sp alone, and gets the other registers as they are. */
typedef struct {
    Word address;
    const Rule *rule;
    Word noted_at; /* the latest signal whose sample has it */
    bool is_plain;
} Site;

static Site sites[CACHED_SITES];

static Word log_words[LOG_WORDS];
static Part samples = {.words = log_words};

/* One signal in `stride` is a sample. */
static Word signals, stride = 1;

static Range stack;
static int effort_left;

static bool is_outermost(const Frame *frame) { return frame->registers[SP] == (Word)stack.end; }
static const Rule *rule_at(Word address) { return look_up(&clean_unwind_rules, address); }

static bool is_plain(const Rule *rule)
{
    for (int number = 0; number < SP; number++)
        if (rule->places[number] != 2 * number + 1)
            return false;
    return rule->base == SP && rule->places[PC] % WORD == 0;
}

INLINE Site *place_in_cache(Word address) { return &sites[address / 2 % CACHED_SITES]; }

static Site *site_at(Word address)
{
    Site *site = place_in_cache(address);
    if (site->address != address) {
        const Rule *rule = rule_at(address);
        *site = (Site){.address = address, .rule = rule, .is_plain = rule && is_plain(rule)};
        effort_left -= SLOW_EFFORT;
    }
    return site;
}

/* After a guess the frame pointer may be lost. Without stack arguments, C's sp is that value, aligned to two words. */
static bool step(Frame *frame)
{
    const Rule *rule = site_at(frame->registers[PC])->rule;
    if (!rule)
        return false;
    effort_left -= SLOW_EFFORT;
    Frame callee = *frame, caller;
    Word sp = callee.registers[SP], *frame_pointer = &callee.registers[FRAME_POINTER];
    if (rule->base == FRAME_POINTER && *frame_pointer - sp > MOST_ARGUMENT_BYTES) {
        *frame_pointer = sp;
        if (!unwind(&callee, rule, stack, &caller) || !rule_at(caller.registers[PC]))
            *frame_pointer = sp + WORD;
    }
    if (!unwind(&callee, rule, stack, &caller))
        return false;
    *frame = caller;
    return true;
}

/* The quick way past plain frames that the sample already has, of which a deep stack mostly consists. */
static void pass_recursion(Frame *frame)
{
    Word sp = frame->registers[SP], pc = frame->registers[PC], now = signals;
    Range readable = stack;
    int effort = effort_left;
    for (; effort > 0; effort--) {
        const Site *site = place_in_cache(pc);
        if (site->address != pc || site->noted_at != now || !site->is_plain)
            break;
        Word end = sp + site->rule->depth;
        const Word *return_address = (const Word *)(end + site->rule->places[PC]);
        if (!contains(readable, return_address))
            break;
        sp = end;
        pc = within_call(*return_address);
    }
    frame->registers[SP] = sp;
    frame->registers[PC] = pc;
    effort_left = effort;
}

/* Takes this for the caller if it may have called C, and some steps lead on from it. */
static bool try_caller(Frame *frame, Word return_address, const Word *sp)
{
    Word call = within_call(return_address);
    const Rule *rule = return_address & THUMB_BIT ? site_at(call)->rule : NULL;
    if (!rule || (rule->base != FRAME_POINTER && look_up(&clean_function_names, call)))
        return false;
    Frame caller = *frame;
    caller.registers[PC] = call;
    caller.registers[SP] = (Word)sp;
    Frame further = caller;
    for (int steps = 0; steps < STEPS_OF_PROOF && !is_outermost(&further); steps++)
        if (!step(&further))
            return false;
    *frame = caller;
    return true;
}

/* The C library has no rules. Its return address is in lr, or else it is the first word that it has pushed. */
static bool guess_caller(Frame *frame, bool is_innermost)
{
    const Word *sp = (const Word *)(frame->registers[SP] & -WORD);
    for (Word word = 0; contains(stack, sp + word) && effort_left-- > 0; word++)
        if ((is_innermost && word < MOST_WORDS_OF_A_LEAF && try_caller(frame, frame->registers[LR], sp + word))
            || try_caller(frame, sp[word], sp + word + 1))
            return true;
    return false;
}

/* A place that waits more than once is noted where it is innermost, which folds recursion away. */
static void take_sample(Frame *frame, Sample *sample)
{
    sample->count = 0;
    for (effort_left = MOST_EFFORT; effort_left > 0 && !is_outermost(frame);) {
        bool is_innermost = !sample->count;
        Site *site = site_at(frame->registers[PC]);
        if (site->noted_at != signals)
            sample->addresses[sample->count++] = site->address;
        site->noted_at = signals;
        if (!step(frame) && !guess_caller(frame, is_innermost))
            break;
        pass_recursion(frame);
    }
    sample->is_whole = is_outermost(frame);
}

/* Drops every other sample, past and future, so that a run of any length is covered evenly. */
static void halve_samples(void)
{
    Word kept = 0;
    bool keeps = true;
    for (Word at = 0, words; at < samples.count; at += words, keeps = !keeps) {
        words = SAMPLE_WORDS + ((const Sample *)(log_words + at))->count;
        if (keeps) {
            memmove(log_words + kept, log_words + at, words * WORD);
            kept += words;
        }
    }
    samples.count = kept;
    stride *= 2;
}

static void on_tick(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (++signals % stride)
        return;
    while (samples.count + SAMPLE_WORDS + MOST_EFFORT > LOG_WORDS)
        halve_samples();
    Frame frame;
    memcpy(frame.registers, &((const ucontext_t *)context)->uc_mcontext.arm_r0, sizeof frame.registers);
    Sample *sample = (Sample *)(log_words + samples.count);
    take_sample(&frame, sample);
    samples.count += SAMPLE_WORDS + sample->count;
}

/* Unlike that of setitimer, this timer signals no other thread, and does not outlive an exec. */
static void start(Range readable_stack)
{
    stack = readable_stack;
    struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGPROF, &action, NULL);
    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, SIGPROF);
    sigprocmask(SIG_UNBLOCK, &tick, NULL);

    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
    struct timespec period = {.tv_nsec = PERIOD_NANOSECONDS};
    timer_t timer;
    if (timer_create(THREAD_USER_CLOCK, &event, &timer)
        || timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL))
        clean_fail("the system refuses the profiler's timer: %s", strerror(errno));
}

const Profiler clean_profiler = {TIME_PROFILE, start, &samples};
