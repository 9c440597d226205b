/* The time profiler: a timer's signal notes the frames that it interrupts.
 *
 * The signal may come at any instruction, so no register and no rule is trusted: the walk reads only the Clean stack
 * and code that has a rule, and its effort is bounded. It runs on the signal stack, and writes only to this file's own
 * memory.
 */
#define _GNU_SOURCE
#include "debug/unwind.h"
#include "exit.h"
#include "machine.h"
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
    /* The heap limit's register, in which only CALL_C and CALL_RUNTIME keep a return address. */
    CALL_C_RETURN = 8,
    MOST_WORDS_OF_A_LEAF = 10,
    /* A variadic function pushes these before its return address. */
    ARGUMENT_REGISTERS = 4,
    C_STACK_ALIGNMENT = 2 * WORD,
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

/* A frame, and the nearest Clean frame from there outwards that waits for C which may collect: see Machine. */
typedef struct {
    Frame frame;
    Word waiting_frame, waiting_resume;
} Walk;

/* The frame there starts with the `frame` and `resume` of the Clean code further out. */
void clean_return_to_c(void);

static Site sites[CACHED_SITES];

static Word log_words[LOG_WORDS];
static Part samples = {.words = log_words};

/* One signal in `stride` is a sample. */
static Word signals, stride = 1;

static Range stack;
static int effort_left;

static bool is_outermost(const Frame *frame) { return frame->registers[SP] == (Word)stack.end; }
static const Rule *rule_at(Word address) { return look_up(&clean_unwind_rules, address); }
static int32_t in_register(int number) { return 2 * number + 1; }

static bool is_plain(const Rule *rule)
{
    for (int number = 0; number < SP; number++)
        if (rule->places[number] != in_register(number))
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

/* After a guess the registers may be lost. Those two have left a copy of those that count. Elsewhere it is only the
 * frame pointer: without stack arguments, C's sp is that value, aligned to two words. */
static bool step(Walk *walk)
{
    const Rule *rule = site_at(walk->frame.registers[PC])->rule;
    if (!rule)
        return false;
    effort_left -= SLOW_EFFORT;
    Frame callee = walk->frame, caller;
    Word sp = callee.registers[SP], *frame_pointer = &callee.registers[FRAME_POINTER];
    if (rule->places[PC] == in_register(CALL_C_RETURN) && walk->waiting_frame - sp <= MOST_ARGUMENT_BYTES) {
        *frame_pointer = walk->waiting_frame;
        callee.registers[CALL_C_RETURN] = walk->waiting_resume;
    }
    if (rule->base == FRAME_POINTER && *frame_pointer - sp > MOST_ARGUMENT_BYTES) {
        *frame_pointer = sp;
        if (!unwind(&callee, rule, stack, &caller) || !rule_at(caller.registers[PC]))
            *frame_pointer = sp + WORD;
    }
    if (!unwind(&callee, rule, stack, &caller))
        return false;
    if (callee.registers[PC] == within_call((Word)clean_return_to_c) && contains(stack, (const Word *)sp)) {
        walk->waiting_frame = ((const Word *)sp)[0];
        walk->waiting_resume = ((const Word *)sp)[1];
    }
    walk->frame = caller;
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

/* Whether a `bl` or a `blx` ends at this address. */
static bool follows_call(Word return_address)
{
    enum { BLX_MASK = 0xff87, BLX = 0x4780, FIRST_MASK = 0xf800, BL_FIRST = 0xf000, BL_SECOND = 0xc000 };
    const uint16_t *end = (const uint16_t *)(return_address & ~THUMB_BIT);
    return (end[-1] & BLX_MASK) == BLX || ((end[-2] & FIRST_MASK) == BL_FIRST && (end[-1] & BL_SECOND) == BL_SECOND);
}

/* Tells a return address from a pointer to a function, which may well follow a call that does not return: a call
 * overwrites lr, whereas a function starts with its return address there. */
static bool goes_on_after(Word call)
{
    const Rule *rule = site_at(call + 1)->rule;
    return rule && rule->places[PC] != in_register(LR);
}

static bool may_have_called_c(Word return_address)
{
    Word call = within_call(return_address);
    const Rule *rule = return_address & THUMB_BIT ? site_at(call)->rule : NULL;
    return rule && follows_call(return_address)
           && (rule->base == FRAME_POINTER || !look_up(&clean_function_names, call));
}

/* Takes this for the caller if some steps lead on from it, with an sp that is at most `spread` words above `lowest`. */
static bool try_caller(Walk *walk, Word return_address, const Word *lowest, Word spread)
{
    /* The return address of CALL_C or CALL_RUNTIME is in a register that any function may have saved. */
    if (return_address == walk->waiting_resume || !may_have_called_c(return_address))
        return false;
    Walk caller = *walk;
    caller.frame.registers[PC] = within_call(return_address);
    for (const Word *sp = lowest; sp <= lowest + spread; sp++) {
        caller.frame.registers[SP] = (Word)sp;
        Walk further = caller;
        bool leads_on = (Word)sp % C_STACK_ALIGNMENT == 0;
        for (int steps = 0; leads_on && steps < STEPS_OF_PROOF && !is_outermost(&further.frame); steps++)
            leads_on = goes_on_after(further.frame.registers[PC]) && step(&further);
        if (leads_on) {
            *walk = caller;
            return true;
        }
    }
    return false;
}

/* The C library has no rules. Its return address is in lr, or else among the first words that it has pushed. */
static bool guess_caller(Walk *walk, bool is_innermost)
{
    const Word *sp = (const Word *)(walk->frame.registers[SP] & -WORD);
    for (Word word = 0; contains(stack, sp + word) && effort_left-- > 0; word++)
        if ((is_innermost && word < MOST_WORDS_OF_A_LEAF && try_caller(walk, walk->frame.registers[LR], sp + word, 0))
            || try_caller(walk, sp[word], sp + word + 1, ARGUMENT_REGISTERS))
            return true;
    return false;
}

/* A place that waits more than once is noted where it is innermost, which folds recursion away. */
static void take_sample(Walk *walk, Sample *sample)
{
    Frame *frame = &walk->frame;
    for (effort_left = MOST_EFFORT; effort_left > 0 && !is_outermost(frame);) {
        bool is_innermost = !sample->count;
        Site *site = site_at(frame->registers[PC]);
        if (site->noted_at != signals)
            sample->addresses[sample->count++] = site->address;
        site->noted_at = signals;
        if (!step(walk) && !guess_caller(walk, is_innermost))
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
    Walk walk = {.waiting_frame = (Word)clean_machine.frame, .waiting_resume = clean_machine.resume};
    memcpy(walk.frame.registers, &((const ucontext_t *)context)->uc_mcontext.arm_r0, sizeof walk.frame.registers);
    Sample *sample = (Sample *)(log_words + samples.count);
    sample->count = sample->is_whole = 0;
    /* Opening the heap is the last thing before Start. */
    if (clean_machine.heap)
        take_sample(&walk, sample);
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
