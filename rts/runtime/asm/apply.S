/* Applies function values. Throughout, the evaluated function node is in r0, and the arguments are in r1 and up.
 *
 * To add several arguments, they are *staged* in the free heap, in a row of all fields that starts at the new node's
 * ARGUMENT_BLOCK word. That puts every field but the first where a block directly after the node wants it.
 */
#include "macros.h"

#if MOST_APPLIED != 6 || MANY_HELD != 3
#error "the routines below are written out for these limits"
#endif

#define NODE_BYTES (THUNK_WORDS * WORD)
#define ARITY_SHIFT 3

function .req r0

.macro jump_to_apply_entry
        ldr     SCRATCH, [function]
        ldr     pc, [SCRATCH, #APPLY_ENTRY]
.endm

/* Stages r1 up to r`last`, for a function whose descriptor word is in SCRATCH. The heap's slack must be there on top of
 * the fields that the function holds, which may be many. Else it goes to `full`, with their end in EXTRA. */
.macro stage last, full
        ldrh    EXTRA, [SCRATCH, #ARITY]
        add     EXTRA, HEAP, EXTRA, lsl #2
        cmp     EXTRA, HEAP_LIMIT
        bhi     \full
        .if \last == 1
        str     r1, [EXTRA, #ARGUMENT_BLOCK]
        .else
        add     EXTRA, #ARGUMENT_BLOCK
        stm     EXTRA, {r1-r\last}
        .endif
.endm

/* Where `stage` has found the heap full. */
.macro make_room_and_retry nodes, retry
        sub     EXTRA, HEAP
        collect_and_retry \nodes, \retry, clean_make_room
.endm

held    .req r1
word    .req r2
header  .req r3
total   .req r4
first   .req r5
second  .req r6

/* Makes the function's node with `total` staged arguments more; SCRATCH is its descriptor word. Gives that node, and
 * in r1 the staged word after those. It keeps EXTRA. */
routine clean_extend
        preload_heap
        ldrh    held, [SCRATCH, #ARITY]
        add     header, SCRATCH, total, lsl #ARITY_SHIFT
        add     total, held
        add     second, HEAP, #NODE_BYTES
        cbz     held, 3f
        ldr     first, [function, #FIRST_FIELD]
        subs    held, #INLINE_FIELDS
        bmi     2f
        ite     eq
        addeq   function, #ARGUMENT_BLOCK
        ldrne   function, [function, #ARGUMENT_BLOCK]
1:      ldr     word, [function, held, lsl #2]
        str     word, [second, held, lsl #2]
        subs    held, #1
        bpl     1b
2:      mov     function, HEAP
        add     HEAP, HEAP, total, lsl #2
        ldr     r1, [HEAP, #ARGUMENT_BLOCK]!
        cmp     total, #INLINE_FIELDS
        itt     ls
        movls   HEAP, second
        ldrls   second, [second]
        stm     function, {header, first, second}
        bx      lr
3:      ldr     first, [HEAP, #ARGUMENT_BLOCK]
        b       2b
end_routine clean_extend

/* The saturating entry of a function that has none of its own: adds all arguments but the last, and applies that. */
routine clean_saturate
        ldr     SCRATCH, [function]
        stage   6, 1f
        ldrh    total, [SCRATCH, #MISSING]
        lsrs    total, #ARITY_SHIFT
        subs    total, #1
        mov     EXTRA, lr
        .cfi_register lr, EXTRA
        bl      clean_extend
        mov     lr, EXTRA
        .cfi_restore lr
        jump_to_apply_entry
1:      ldrh    SCRATCH, [SCRATCH, #MISSING]    @ clears the registers without an argument, for the collector
        .irp number, 3, 4, 5, 6
        cmp     SCRATCH, #\number * ARITY_STRIDE
        it      lo
        movlo   r\number, #0
        .endr
        make_room_and_retry (1 + MOST_APPLIED), clean_saturate
end_routine clean_saturate

/* An apply entry's first four bytes hop over its saturating entry, to `rest`. */
.macro saturating_entry routine, rest
        b.n     \rest
        .org    \routine + SATURATING_ENTRY
        b.w     clean_saturate
.endm

/* See ADD_ARGUMENT. */
.macro add_argument held
routine clean_add_argument_\held
        cmp     HEAP, HEAP_LIMIT
        saturating_entry clean_add_argument_\held, 1f
2:      collect_and_retry 2, clean_add_argument_\held
1:      bhs     2b
        preload_heap
.endm

add_argument 0
        mov     r2, r1
        ldr     r1, [function]
        adds    r1, #ARITY_STRIDE
        mov     r0, HEAP
        stm     HEAP!, {r1, r2}
        bx      lr
end_routine clean_add_argument_0

add_argument 1
        mov     r3, r1
        ldm     function!, {r1, r2}
        adds    r1, #ARITY_STRIDE
        mov     r0, HEAP
        stm     HEAP!, {r1-r3}
        bx      lr
end_routine clean_add_argument_1

add_argument 2
        mov     r5, r1
        ldm     function!, {r1, r2, r4}
        adds    r1, #ARITY_STRIDE
        add     r3, HEAP, #NODE_BYTES
        mov     r0, HEAP
        stm     HEAP!, {r1-r5}
        bx      lr
end_routine clean_add_argument_2

routine clean_add_argument_n
        saturating_entry clean_add_argument_n, 1f
2:      make_room_and_retry 2, clean_add_argument_n
1:      ldr     SCRATCH, [function]
        stage   1, 2b
        movs    total, #1
        b       clean_extend
end_routine clean_add_argument_n

/* Calls the code at SCRATCH, and applies its result to the `count` arguments that were pushed with lr. */
.macro apply_rest count
routine clean_apply_rest_\count
        stacked (\count + 1)
        blx     SCRATCH
        frame   (\count + 1), \count, ((1 << \count) - 1)
        .if \count == 1
        pop     {r1, lr}
        stacked 0
        jump_to_apply_entry
        .else
        pop     {r1-r\count, lr}
        stacked 0
        b       clean_apply_\count
        .endif
end_routine clean_apply_rest_\count
.endm

        .irp count, 1, 2, 3, 4, 5
        apply_rest \count
        .endr

/* Where just `missing` of `count` arguments are missing: sets the rest aside, which start at r`next`.
 * SCRATCH is the apply entry, and EXTRA the descriptor's MISSING. */
.macro split count, missing, next, rest
        .if \rest > 1
        cmp     EXTRA, #\missing * ARITY_STRIDE
        bne     .Lmore\@
        push    {r\next-r\count, lr}
        .else
        push    {r\count, lr}
        .endif
        stacked (\rest + 1)
        .if \missing > 1
        add     SCRATCH, #SATURATING_ENTRY
        .endif
        b       clean_apply_rest_\rest
        stacked 0
.Lmore\@:
.endm

/* See APPLY. The splits follow this macro. */
.macro apply count
routine clean_apply_\count
        ldr     SCRATCH, [function]
        ldrh    EXTRA, [SCRATCH, #MISSING]
        ldr     SCRATCH, [SCRATCH, #APPLY_ENTRY]
        cmp     EXTRA, #\count * ARITY_STRIDE
        bne     1f
        add     SCRATCH, #SATURATING_ENTRY
        bx      SCRATCH
1:      blo     3f
        ldr     SCRATCH, [function]
        stage   \count, 2f
        movs    total, #\count
        b       clean_extend
2:      make_room_and_retry (1 + \count), clean_apply_\count
3:
.endm

apply 2
        split   2, 1, 2, 1
end_routine clean_apply_2

apply 3
        split   3, 1, 2, 2
        split   3, 2, 3, 1
end_routine clean_apply_3

apply 4
        split   4, 1, 2, 3
        split   4, 2, 3, 2
        split   4, 3, 4, 1
end_routine clean_apply_4

apply 5
        split   5, 1, 2, 4
        split   5, 2, 3, 3
        split   5, 3, 4, 2
        split   5, 4, 5, 1
end_routine clean_apply_5

apply 6
        split   6, 1, 2, 5
        split   6, 2, 3, 4
        split   6, 3, 4, 3
        split   6, 4, 5, 2
        split   6, 5, 6, 1
end_routine clean_apply_6
