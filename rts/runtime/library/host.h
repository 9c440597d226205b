/* What a library needs of the system that it runs in. linux.c and cortex_m.c supply it. */
#pragma once

#include "platform/platform.h"

#include <stddef.h>

/* Takes Clean for the calling thread. Gives false if it is taken, and waiting would not help. */
bool clean_host_lock(void);
void clean_host_unlock(void);

/* For a caller on Clean's stack: whether it is the thread that has taken Clean. */
bool clean_host_has_lock(void);

typedef struct {
    Range stack;
    Word *stack_limit; /* what lies below it is for the runtime, C and interrupts */
    Range heap;        /* without a start where the platform is to find it */
} Layout;

/* The part of the host's memory that is aligned as a Real, or nothing for null. */
INLINE Range aligned_within(void *memory, size_t bytes)
{
    Word start = ((Word)memory + sizeof(double) - 1) & -sizeof(double), end = ((Word)memory + bytes) & -sizeof(double);
    return (Range){(Word *)start, (Word *)(memory && end > start ? end : start)};
}

/* For the arguments of clean_init. Gives false if they will not do. */
bool clean_host_lay_out(Layout *layout, void *memory, size_t bytes);

/* clean_call_on_stack, with whatever else a change of stack takes. */
void clean_host_call(void (*action)(const void *), const void *argument, Word *top);

/* Room for a result, aligned as a Real, outside the heap. It lasts until the thread's next call has read its arguments.
 */
void *clean_host_keep(const Layout *layout, Word bytes);

/* Comes after each call of an exported function. */
void clean_host_end_call(void);

/* For a host that defines no clean_failed. */
_Noreturn void clean_host_give_up(const char *message);

/* stack.S */

/* Calls `action` with sp at `top`, or for null on the stack in use. Such calls nest. */
void clean_call_on_stack(void (*action)(const void *), const void *argument, Word *top);

/* Makes the innermost of them return at once. */
_Noreturn void clean_abandon_call(void);
