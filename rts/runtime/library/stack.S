/* A library runs Clean on a stack of its own, whose end it knows. host.h has the contracts. */
#include "asm/macros.h"

#define REAL_BYTES (2 * WORD)

        .section .bss.clean_host_stack, "aw", %nobits
        .balign WORD
host_stack:
        .word   0

routine clean_call_on_stack
        save    KEPT_FOR_C, lr
#ifdef __ARM_FP
        vpush   {d8-d15}
        .cfi_adjust_cfa_offset 8 * REAL_BYTES
#endif
        ldr     r3, =host_stack
        ldr     r4, [r3]
        push    {r4}                            @ that of the call around this one
        .cfi_adjust_cfa_offset WORD
        mov     r4, sp
        .cfi_def_cfa_register r4
        str     r4, [r3]
        cbnz    r2, 1f
        bic     r2, r4, #REAL_BYTES - 1
1:      mov     sp, r2
        mov     r3, r0
        mov     r0, r1
        blx     r3
entry clean_abandon_call
        ldr     r3, =host_stack
        ldr     r4, [r3]
        mov     sp, r4
        pop     {r4}
        str     r4, [r3]
#ifdef __ARM_FP
        vpop    {d8-d15}
#endif
        pop     {KEPT_FOR_C, pc}
end_routine clean_call_on_stack

/* Clean code that only collects. */
routine clean_collect_only
        save    lr
        bl      clean_collect
        frame   (SAVED_WORDS + 1), SAVED_WORDS, 0
        pop     {pc}
end_routine clean_collect_only

/* See STACK_OVERFLOW. The reserve below the limit is enough to report it. */
routine clean_stack_overflow
        align_stack r0
        bl      clean_report_overflow
end_routine clean_stack_overflow
