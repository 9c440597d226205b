/* Makes arrays and strings. Loops may write a few words too many, which land in the heap's slack. */
#include "macros.h"

size    .req r0
element .req r1
bytes   .req r2
filler  .req r3
header  .req r4
high    .req r5

/* EXTRA = the bytes of an array. A size that no heap can hold becomes one that the collector refuses. */
.macro array_bytes
        cmp     size, #0
        bmi     .Lnegative\@
        umull   EXTRA, high, size, bytes
        orrs    high, high, EXTRA, lsr #31
        beq     .Lfits\@
        mov     EXTRA, #1 << 31
        b       .Lfits\@
.Lnegative\@:
        b       clean_size_error
.Lfits\@:
        add     EXTRA, #ARRAY_ELEMENTS + WORD - 1
        bic     EXTRA, #WORD - 1
.endm

/* Leaves the new array in r0, its elements at HEAP and its end in SCRATCH. */
.macro array_header
        preload_heap
        core_header header, CORE_ARRAY
        strd    header, size, [HEAP]
        str     element, [HEAP, #ARRAY_DESCRIPTOR]
        mov     r0, HEAP
        adds    HEAP, #ARRAY_ELEMENTS
.endm

/* The same for a string. */
.macro allocate_string full
        cmp     size, #0
        it      mi
        bmi     clean_size_error
        add     EXTRA, size, #STRING_BYTES + WORD - 1
        bic     EXTRA, #WORD - 1
        check_room \full
        preload_heap
        core_header header, CORE_STRING
        strd    header, size, [HEAP]
        mov     r0, HEAP
        adds    HEAP, #STRING_BYTES
.endm

/* Fills from HEAP to SCRATCH with `filler`, and allocates that. Keeps r0. */
routine clean_fill
        mov     r4, filler
        mov     r5, filler
        mov     r6, filler
        sub     r1, SCRATCH, #16 * WORD
        cmp     HEAP, r1
        bhs     2f
1:      .rept 4
        stm     HEAP!, {r3-r6}
        .endr
        cmp     HEAP, r1
        blo     1b
2:      stm     HEAP!, {r3-r6}
        cmp     HEAP, SCRATCH
        blo     2b
        mov     HEAP, SCRATCH
        bx      lr
end_routine clean_fill

/* See ARRAY_OF_NODES. */
routine clean_array_of_nodes
        mov     filler, r0
        mov     size, r1
        movs    element, #0
        movs    bytes, #WORD
        array_bytes
        check_room 1f
        array_header
        b       clean_fill
1:      mov     r1, size
        mov     r0, filler
        collect_and_retry 1, clean_array_of_nodes, clean_make_room
end_routine clean_array_of_nodes

/* See ARRAY_OF_WORDS. */
routine clean_array_of_words
        array_bytes
        check_room 1f
        array_header
        b       clean_fill
1:      collect_and_retry 0, clean_array_of_words, clean_make_room
end_routine clean_array_of_words

/* See ARRAY_UNFILLED. */
routine clean_array_unfilled
        array_bytes
        check_room 1f
        array_header
        mov     HEAP, SCRATCH
        bx      lr
1:      collect_and_retry 0, clean_array_unfilled, clean_make_room
end_routine clean_array_unfilled

/* See STRING_OF_WORDS. */
routine clean_string_of_words
        allocate_string 1f
        mov     filler, r1
        b       clean_fill
1:      collect_and_retry 0, clean_string_of_words, clean_make_room
end_routine clean_string_of_words

/* See STRING_UNFILLED. */
routine clean_string_unfilled
        allocate_string 1f
        mov     HEAP, SCRATCH
        bx      lr
1:      collect_and_retry 0, clean_string_unfilled, clean_make_room
end_routine clean_string_unfilled

/* Goes on as the C function at r4, which may collect. */
routine clean_jump_to_c
        save    lr
        align_stack r5
        bl      clean_call_runtime
        frame   1, 0, 0
        mov     sp, EXTRA
        pop     {pc}
end_routine clean_jump_to_c

/* See STRING_FROM_C. A text is aligned, so the rest of its last word may be read. */
routine clean_string_from_c
#if FAVOURS_SPEED
        ldr     r5, [r0]
        adds    EXTRA, r5, #STRING_BYTES + WORD - 1
        bcs     2f
        bic     EXTRA, #WORD - 1
        check_room 2f
        preload_heap
        core_header header, CORE_STRING
        mov     r1, r0
        mov     r0, HEAP
        stm     HEAP!, {header, r5}
        subs    r5, #4 * WORD
        blo     3f
1:      ldr     r2, [r1, #WORD]
        ldr     r3, [r1, #2 * WORD]
        ldr     r4, [r1, #3 * WORD]
        ldr     r6, [r1, #4 * WORD]!
        subs    r5, #4 * WORD
        stm     HEAP!, {r2-r4, r6}
        bhs     1b
3:      adds    r5, #4 * WORD
        beq     5f
4:      ldr     r3, [r1, #WORD]!
        subs    r5, #WORD
        stm     HEAP!, {r3}
        bhi     4b
5:      bx      lr
#endif
2:      ldr     r4, =clean_import_string
        b       clean_jump_to_c
end_routine clean_string_from_c

/* See ARRAY_FROM_C. */
routine clean_array_from_c
        ldr     r4, =clean_import_array
        b       clean_jump_to_c
end_routine clean_array_from_c

/* See RESERVE. */
routine clean_reserve
        lsl     EXTRA, r0, #2
        check_room 1f
        bx      lr
1:      collect_and_retry 0, clean_reserve, clean_make_room
end_routine clean_reserve
