/* Semihosting requests. Each is a breakpoint, which a processor without a debugger takes for a hard fault. */
#include "asm/macros.h"

#define SEMIHOSTING 0xab
/* Where the processor pushes pc. */
#define PUSHED_PC (6 * WORD)
/* From the request to .Lunanswered. */
#define TO_UNANSWERED 4

        .section .bss.clean_host_is_absent, "aw", %nobits
        .global clean_host_is_absent
clean_host_is_absent:
        .byte   0

/* int sys_semihost(int operation, const void *block), for C. It gives -1 if there is no host.
 * It stands in for picolibc's, so that files go the same way. */
routine sys_semihost
        ldr     r2, =clean_host_is_absent
        ldrb    r3, [r2]
        cbnz    r3, .Lunanswered
.Lrequest:
        bkpt    SEMIHOSTING
        bx      lr
.Lunanswered:
        movs    r0, #1
        strb    r0, [r2]
        negs    r0, r0
        bx      lr

/* The hard fault's vector: goes on after an unanswered request, and else at HardFault_Handler. */
entry clean_hard_fault
        ldr     r0, =clean_stack_start
        cmp     sp, r0
        blo     1f
        ldr     r0, [sp, #PUSHED_PC]
        ldr     r1, =.Lrequest
        cmp     r0, r1
        bne     1f
        adds    r0, #TO_UNANSWERED
        str     r0, [sp, #PUSHED_PC]
        bx      lr
1:      b.w     HardFault_Handler
end_routine sys_semihost

routine HardFault_Handler
        b.w     clean_unhandled
end_routine HardFault_Handler
        .weak   HardFault_Handler
