/* The platform layer for a Cortex-M without an operating system. */
#include "board.h"
#include "platform/platform.h"

_Noreturn void clean_switch_stack(void (*program)(void), Word *top);

/* A missing instruction shows as a fault, which clean_fault reports. */
void clean_platform_check_processor(void) {}

void clean_platform_run(void (*program)(void)) { clean_switch_stack(program, clean_stack_end); }

/* The linker script has settled the heap's size. */
Word clean_platform_heap_size(void) { return range_bytes(clean_platform_reserve(0)); }

Range clean_platform_reserve(Word bytes)
{
    (void)bytes;
    return (Range){clean_heap_start, clean_heap_end};
}

void clean_platform_release(Range range) { (void)range; }

/* Semihosting cannot tell whether two names are those of one file. */
bool clean_platform_identify(const char *name, FileIdentity *identity)
{
    (void)name, (void)identity;
    return false;
}
