/* The two ways in from the vector table, which the driver writes: reset, and an exception without a handler. */
#include "asm/macros.h"

/* In the value of lr with which a handler starts. */
#define FROM_PROCESS_STACK 4

/* Sets sp itself, since a boot loader or a debugger may not have. */
routine _start
        .cfi_undefined lr
        ldr     r0, =clean_stack_end
        mov     sp, r0
#if __ARM_ARCH >= 8
        ldr     r0, =clean_stack_start
        msr     msplim, r0
#endif
        bl      clean_boot
end_routine _start

/* Calls clean_fault with an Interrupted. The stack may be full, so the report runs on Clean's heap, which is done for. */
routine clean_unhandled
        .cfi_undefined lr
        mov     r1, sp
        tst     lr, #FROM_PROCESS_STACK
        it      ne
        mrsne   r1, psp
        ldr     r0, =clean_heap_end
        mov     sp, r0
#ifdef RESERVE_R9
        push    {r10, r11, lr}
        push    {r0}
        push    {r1, r4-r8}
#else
        push    {r1, r4-r11, lr}
#endif
        mov     r0, sp
        bl      clean_fault
end_routine clean_unhandled
