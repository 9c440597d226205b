/* Prints the Clean functions that are running when a program exits as a failure.
 *
 * Only a program with debug information is linked with this file, with --wrap=exit and with the two tables.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#ifdef __linux__
#include <signal.h>
#include <ucontext.h>
#endif

enum { SP = 13, LR, PC, REGISTERS, THUMB_BIT = 1 };
enum { MOST_LINES = 32, MOST_FRAMES = 1024 };

typedef struct {
    uintptr_t registers[REGISTERS];
} Frame;

/* The frame ends `depth` bytes above the register `base`. Each of the caller's registers is at an even offset from that
 * end, or else in the register whose number is half of its place. */
typedef struct {
    int32_t base, depth, places[REGISTERS];
} Rule;

/* Sorted by address. Each value, or null, holds up to the next row. */
typedef struct {
    uint32_t count;
    struct {
        uintptr_t address;
        const void *value;
    } rows[];
} Table;

extern const Table clean_unwind_rules, clean_function_names;

_Noreturn void __real_exit(int status);

static const void *look_up(const Table *table, uintptr_t address)
{
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (table->rows[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table->rows[low - 1].value : NULL;
}

/* Leaves the caller's pc within its call. */
static void unwind(Frame *frame, const Rule *rule)
{
    Frame callee = *frame;
    uintptr_t end = callee.registers[rule->base] + rule->depth;
    for (int number = 0; number < REGISTERS; number++) {
        int32_t place = rule->places[number];
        frame->registers[number] = place % 2 ? callee.registers[place / 2] : *(uintptr_t *)(end + place);
    }
    frame->registers[SP] = end;
    frame->registers[PC] = (frame->registers[PC] & ~THUMB_BIT) - 1;
}

#ifdef __linux__
/* A stack overflow is reported from a signal handler, whose frame ends at the kernel's siginfo and context. */
static int leave_handler(Frame *frame)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) || frame->registers[SP] - (uintptr_t)stack.ss_sp >= stack.ss_size)
        return 0;
    const ucontext_t *context = (const ucontext_t *)((const siginfo_t *)frame->registers[SP] + 1);
    memcpy(frame->registers, &context->uc_mcontext.arm_r0, sizeof frame->registers);
    return 1;
}
#else
/* Gives false unless the frame is that of the fault handler. Else the registers become those at the fault. */
bool clean_leave_fault(uintptr_t registers[REGISTERS]);

/* A fault in code without rules, such as the C library's, or after a wild call, is put down to its caller. */
static int leave_handler(Frame *frame)
{
    if (!clean_leave_fault(frame->registers))
        return 0;
    if (!look_up(&clean_unwind_rules, frame->registers[PC]))
        frame->registers[PC] = (frame->registers[LR] & ~THUMB_BIT) - 1;
    return 1;
}
#endif

static void print_backtrace(Frame *frame)
{
    for (int frames = 0, lines = 0; frames < MOST_FRAMES && lines <= MOST_LINES; frames++) {
        const char *name = look_up(&clean_function_names, frame->registers[PC]);
        if (name) {
            fputs(lines ? "  " : "Backtrace:\n  ", stderr);
            fputs(lines++ < MOST_LINES ? name : "...", stderr);
            fputs("\n", stderr);
        }
        const Rule *rule = look_up(&clean_unwind_rules, frame->registers[PC]);
        if (rule)
            unwind(frame, rule);
        else if (!leave_handler(frame))
            return;
    }
}

/* Not declared as never returning, since the compiler would then not save its caller's registers. */
void __wrap_exit(int status)
{
    Frame frame;
    if (status) {
        __asm__ volatile("stm %0, {r0-r8}; strd r10, r11, [%0, #4 * 10]; str sp, [%0, #4 * 13]\n"
                         "mov r12, pc; str r12, [%0, #4 * 15]"
                         :
                         : "r"(&frame)
                         : "r12", "memory");
        print_backtrace(&frame);
    }
    __real_exit(status);
}
