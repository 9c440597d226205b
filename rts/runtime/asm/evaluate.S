/* Evaluation, and the updates that keep a chain of tail calls in constant stack. */
#include "macros.h"

/* Returns if the node in a register is evaluated, and else leaves its code in SCRATCH. */
.macro return_if_evaluated number
        ldr     SCRATCH, [r\number]
        tst     SCRATCH, #TAG
        it      ne
        bxne    lr
.endm

/* See EVALUATE. */
routine clean_evaluate
        return_if_evaluated 0
        bx      SCRATCH
end_routine clean_evaluate

/* See EVALUATE_REGISTER. The node is among the `count` registers that are kept, so the collector updates it. */
.macro evaluate_register number, count, kept:vararg
routine clean_evaluate_r\number\()_of_\count
        return_if_evaluated \number
        push    {\kept, lr}
        stacked (\count + 1)
        .if \number
        mov     r0, r\number
        .endif
        blx     SCRATCH
        frame   0, \count, 0
        pop     {\kept, pc}
end_routine clean_evaluate_r\number\()_of_\count
.endm

        .irp number, 0, 1, 2, 3, 4, 5, 6, 11
        evaluate_register \number, VALUE_COUNT, VALUES
        .endr
        .irp number, 0, 1, 2, 3
        evaluate_register \number, 4, r0-r3
        .endr
        .irp number, 0, 1
        evaluate_register \number, 2, r0-r1
        .endr

root    .req r0
node    .req r1
header  .req r2
first   .req r3
second  .req r4

/* The code of an indirection, which runs on into EVALUATE_UPDATE.
 *
 * A frame that waits at clean_update holds a root and a return address. Where lr is that address, the frame is at sp,
 * and its root is to get the same value as ours. So ours becomes an indirection to it, and needs no frame. */
section_for e_system_nind
        .word   0                               @ no descriptor
        .word   INDIRECTION
entry e_system_nind
        .cfi_startproc
        ldr     node, [root, #FIRST_FIELD]
entry clean_evaluate_update
        black_hole root                         @ first, as the node may be the root
        ldr     header, [node]
        adr     first, .Lupdate + THUMB_BIT
        tst     header, #TAG
        beq     .Lenter
        ldrd    first, second, [node, #FIRST_FIELD]
        stm     root, {header, first, second}
        bx      lr
.Lenter:
        cmp     lr, first
        beq     .Lchain
        save    root, lr
        mov     r0, node
        blx     header
        frame   2, 1, 0b01
entry clean_update
.Lupdate:
        ldm     r0, {header, first, second}
        restore root, lr
        stm     root, {header, first, second}
        bx      lr
.Lchain:
        ldr     first, =e_system_nind
        ldr     second, [sp]
        stm     root!, {first, second}
        mov     r0, node
        bx      header
end_routine e_system_nind

code    .req r6

/* See CALL_UPDATE. */
routine clean_call_update
        ldr     SCRATCH, =clean_update
        cmp     lr, SCRATCH
        beq     1f
        push    {EXTRA, lr}
        stacked 2
        mov     lr, SCRATCH
        black_hole EXTRA
        bx      code
        stacked 0
1:      ldr     SCRATCH, =e_system_nind
        str     SCRATCH, [EXTRA]
        ldr     SCRATCH, [sp]
        str     SCRATCH, [EXTRA, #FIRST_FIELD]
        bx      code
end_routine clean_call_update
