/* Prints the Clean functions that are running when a program exits as a failure.
 *
 * Only a program with debug information is linked with this file, with --wrap=exit and with the two tables.
 */
#include "unwind.h"

#include <stdio.h>
#include <string.h>
#ifdef __linux__
#include <signal.h>
#include <ucontext.h>
#endif

enum { MOST_LINES = 32, MOST_FRAMES = 1024 };

/* A board has more than one stack. */
static const Range ANYWHERE = {NULL, (Word *)UINTPTR_MAX};

_Noreturn void __real_exit(int status);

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
        frame->registers[PC] = within_call(frame->registers[LR]);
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
        Frame callee = *frame;
        if (rule ? !unwind(&callee, rule, ANYWHERE, frame) : !leave_handler(frame))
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
