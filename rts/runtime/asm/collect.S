/* The way from a failed heap check to the collector. */
#include "macros.h"

machine .req r6

/* Register-saving: see CHECK_HEAP and COLLECT. The other two entries are for routines that repeat their check:
 * clean_collect_to_retry leaves the heap pointer below its limit, and clean_make_room at least EXTRA bytes below. */
routine clean_check_heap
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
1:      align_stack r1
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
        pop     {VALUES, pc}
end_routine clean_check_heap
