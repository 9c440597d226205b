/* The way from a failed heap check to the collector. */
#include "macros.h"

machine .req r6

/* With VALUES and lr pushed: collects, so that r0 bytes fit. */
.macro collect_saved
        align_stack r1
        ldr     machine, =clean_machine
        stm     machine, {HEAP, HEAP_LIMIT, EXTRA, lr}
#if HAS_REAL_UNIT
        vpush   {d0-d15}
#endif
        bl      clean_collect_for
#if HAS_REAL_UNIT
        vpop    {d0-d15}
#endif
        ldm     machine, {HEAP, HEAP_LIMIT}
        mov     sp, EXTRA
        .cfi_def_cfa_register sp
.endm

/* Register-saving: see CHECK_HEAP and COLLECT. The other two entries are for routines that repeat their check:
 * clean_collect_to_retry leaves the heap pointer below its limit, and clean_make_room at least EXTRA bytes below. */
routine clean_check_heap
        preload_heap
        cmp     HEAP, HEAP_LIMIT
        it      lo
        bxlo    lr
entry clean_collect
        .cfi_remember_state
        save    VALUES, lr
        movs    r0, #0
        b       1f
        .cfi_restore_state
entry clean_collect_to_retry
        .cfi_remember_state
        save    VALUES, lr
        movs    r0, #WORD
        b       1f
        .cfi_restore_state
entry clean_make_room
        save    VALUES, lr
        mov     r0, EXTRA
1:      collect_saved
        pop     {VALUES, pc}
end_routine clean_check_heap

/* See COLLECT_AND_CALL_AGAIN. */
#define CALL_BYTES 4
routine clean_collect_and_call_again
        save    VALUES, lr
        movs    r0, #WORD
        collect_saved
        restore VALUES, lr
        sub     lr, #CALL_BYTES
        bx      lr
end_routine clean_collect_and_call_again
