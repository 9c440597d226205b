/* The platform layer for a Cortex-M without an operating system. RAM is laid out like this:
 *
 *   | the program's stack | static data | Clean's heap | C's heap | the stack of interrupt handlers |
 *
 * The program's stack grows towards the addresses below RAM, to which the processor is told to refuse access.
 */
#include "exit.h"
#include "platform/platform.h"

#include <unistd.h>

enum {
    KB = 1 << 10,
    /* C's heap gets this fraction of the free memory, unless -h says otherwise. */
    C_FRACTION = 16,
    LARGEST_GUARD_BITS = 20,
    /* What one instruction and the exception that it causes can push. */
    LARGEST_PUSH = 256,
};

/* The registers and their bits, by their names in the ARMv7-M and ARMv8-M Architecture Reference Manuals. */
#define REGISTER(address) (*(volatile Word *)(address))
#define CCR REGISTER(0xe000ed14)
#define CFSR REGISTER(0xe000ed28)
#define MPU_CTRL REGISTER(0xe000ed94)
#define MPU_RBAR REGISTER(0xe000ed9c)
#define MPU_RASR REGISTER(0xe000eda0)
#define FPCCR REGISTER(0xe000ef34)
enum { STKALIGN = 1 << 9, UNDEFINSTR = 1 << 16, NOCP = 1 << 19, LSPACT = 1 };
enum { ENABLE = 1, PRIVDEFENA = 1 << 2, VALID = 1 << 4, SIZE_SHIFT = 1 };

/* From the linker script. */
extern Word clean_stack_start[], clean_stack_end[], __heap_start[], __heap_end[];

_Noreturn void clean_switch_stack(void (*program)(void), Word *top);

/* A missing instruction shows as a fault, which clean_fault reports. */
void clean_platform_check_processor(void) {}

static void guard_stack(void)
{
#if __ARM_ARCH >= 8
    __asm__ volatile("msr psplim, %0" : : "r"(clean_stack_start));
#else
    /* Region 0, with no access. Its size must divide its address. */
    Word bits = __builtin_ctz((Word)clean_stack_start | 1 << LARGEST_GUARD_BITS);
    MPU_RBAR = ((Word)clean_stack_start - (1 << bits)) | VALID;
    MPU_RASR = (bits - 1) << SIZE_SHIFT | ENABLE;
    MPU_CTRL = PRIVDEFENA | ENABLE;
    __asm__ volatile("dsb" : : : "memory");
#endif
}

void clean_platform_run(void (*program)(void))
{
    CCR |= STKALIGN; /* Clean code keeps sp aligned to a word only, and handlers expect two */
    guard_stack();
    clean_switch_stack(program, clean_stack_end);
}

/* Handles every exception for which the program has no handler. */
void clean_fault(void)
{
    Word stack, exception;
    __asm__ volatile("mrs %0, psp; mrs %1, ipsr" : "=r"(stack), "=r"(exception));
#ifdef __ARM_FP
    FPCCR &= ~LSPACT; /* or the next VFP instruction would save registers on the program's stack */
#endif
    if (CFSR & (UNDEFINSTR | NOCP))
        clean_fail("this processor lacks an instruction; check the board's cpu");
    if (CFSR && stack < (Word)clean_stack_start + LARGEST_PUSH)
        clean_fail("stack overflow at %uk; -s sets a larger stack",
                   range_bytes((Range){clean_stack_start, clean_stack_end}) / KB);
    clean_fail("exception %u has no handler (CFSR 0x%x)", exception, CFSR);
}

static Word free_bytes(void) { return (Word)__heap_end - (Word)sbrk(0); }

Word clean_platform_heap_size(void) { return free_bytes() - free_bytes() / C_FRACTION; }

Range clean_platform_reserve(Word bytes)
{
    Word words = (bytes < free_bytes() ? bytes : free_bytes()) / sizeof(double) * REAL_WORDS;
    Word *start = sbrk(words * WORD);
    return (Range){start, start + words};
}

void clean_platform_release(Range range) { (void)range; }

/* Semihosting cannot tell whether two names are those of one file. */
bool clean_platform_identify(const char *name, FileIdentity *identity)
{
    (void)name, (void)identity;
    return false;
}
