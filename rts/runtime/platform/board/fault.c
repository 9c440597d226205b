/* Reports a fault of the processor, or any other exception for which the program has no handler. */
#include "board.h"
#include "exit.h"

#include <string.h>

/* The registers and their bits, by their names in the ARMv7-M and ARMv8-M Architecture Reference Manuals. */
#define CFSR REGISTER(0xe000ed28)
#define MMFAR REGISTER(0xe000ed34)
#define BFAR REGISTER(0xe000ed38)
#define FPCCR REGISTER(0xe000ef34)
enum { MMFSR = 0xff, MMARVALID = 1 << 7, BFSR = 0xff00, BFARVALID = 1 << 15, UNDEFINSTR = 1 << 16, NOCP = 1 << 19 };
enum { STKOF = 1 << 20, LSPACT = 1, HARD_FAULT = 3 };

/* What one instruction and the exception that it causes can push. */
enum { LARGEST_PUSH = 256 };

/* From the linker script: its address is the number. */
extern char clean_stack_kilobytes[];

/* What the processor pushes. */
typedef struct {
    Word r0_to_r3[4], r12, lr, pc, status;
} ExceptionFrame;

/* What clean_unhandled pushes, directly below clean_heap_end. After a stack overflow, `frame` may lie outside RAM. */
typedef struct {
    const ExceptionFrame *frame;
    Word r4_to_r11[8];
    Word exception_return;
} Interrupted;

static bool has_overflowed(const Interrupted *interrupted)
{
    if (__ARM_ARCH >= 8)
        return CFSR & STKOF;
    return CFSR && (Word)interrupted->frame < (Word)clean_stack_start + LARGEST_PUSH;
}

static const char *name_of(Word status)
{
    if (status & MMFSR)
        return "memory protection";
    if (status & BFSR)
        return "bus";
    if (status & (UNDEFINSTR | NOCP))
        return "unknown instruction: usage";
    return status ? "usage" : "hard";
}

_Noreturn void clean_fault(const Interrupted *interrupted)
{
#ifdef __ARM_FP
    FPCCR &= ~LSPACT; /* or the next VFP instruction would save registers on the program's stack */
#endif
    Word status = CFSR, exception = exception_number();
    if (has_overflowed(interrupted))
        clean_fail("stack overflow at %uk; -s sets a larger stack", (Word)clean_stack_kilobytes);
    if (!status && exception != HARD_FAULT)
        clean_fail("IRQ %d has no handler", (int)exception - FIRST_INTERRUPT);
    bool has_address = status & (MMARVALID | BFARVALID);
    clean_fail(has_address ? "%s fault at pc 0x%x, CFSR 0x%x, address 0x%x" : "%s fault at pc 0x%x, CFSR 0x%x",
               name_of(status), interrupted->frame->pc, status, status & MMARVALID ? MMFAR : BFAR);
}

/* For debug/backtrace.c, which states its contract. */
bool clean_leave_fault(Word registers[])
{
    enum { R4 = 4, R12 = 12, SP, LR, PC };
    enum { WITHOUT_REALS = 1 << 4, REAL_WORDS_PUSHED = 18, WAS_PADDED = 1 << 9 };
    const Interrupted *interrupted = (const Interrupted *)registers[SP];
    if (registers[SP] + sizeof *interrupted != (Word)clean_heap_end || has_overflowed(interrupted))
        return false;
    const ExceptionFrame *frame = interrupted->frame;
    Word more =
        (interrupted->exception_return & WITHOUT_REALS ? 0 : REAL_WORDS_PUSHED) + !!(frame->status & WAS_PADDED);
    memcpy(registers, frame->r0_to_r3, sizeof frame->r0_to_r3);
    memcpy(registers + R4, interrupted->r4_to_r11, sizeof interrupted->r4_to_r11);
    registers[R12] = frame->r12;
    registers[SP] = (Word)(frame + 1) + more * WORD;
    registers[LR] = frame->lr;
    registers[PC] = frame->pc;
    return true;
}
