/* The string routines that ABC names. They work by words, unaligned where need be. They may read up to two words past
 * a string, and write as much into the heap's slack. */
#include "macros.h"

left    .req r0
right   .req r1
count   .req r2
word    .req r3

/* `count` is minus the number of padding bytes in the last word: turns that into the shift that drops them. */
.macro padding_shift
        negs    count, count
        lsls    count, #3
.endm

/* Leaf: whether two strings are equal. */
routine eqAC
        ldr     count, [left, #ARRAY_SIZE]!
        ldr     word, [right, #ARRAY_SIZE]!
        subs    word, word, count
        bne     3f
        cbz     count, 2f
1:      ldr     word, [left, #WORD]!
        ldr     SCRATCH, [right, #WORD]!
        eor     word, SCRATCH
        subs    count, #WORD
        ble     2f
        cmp     word, #0
        beq     1b
3:      movs    r0, #0
        bx      lr
2:      padding_shift
        lsls    word, count
        clz     r0, word
        lsrs    r0, #5
        bx      lr
end_routine eqAC

longer  .req r4

/* Leaf: -1, 0 or 1 as the first string is before, equal to or after the second, by unsigned bytes. */
routine cmpAC
        save    longer
        ldr     count, [left, #ARRAY_SIZE]!
        ldr     word, [right, #ARRAY_SIZE]!
        subs    longer, count, word
        it      hi
        movhi   count, word
        cbz     count, 3f
1:      ldr     word, [left, #WORD]!
        ldr     SCRATCH, [right, #WORD]!
        subs    count, #WORD
        ble     2f
        cmp     word, SCRATCH
        beq     1b
        movs    count, #0
2:      padding_shift
        rev     word, word
        rev     SCRATCH, SCRATCH
        lsrs    word, count
        lsr     SCRATCH, count
        cmp     word, SCRATCH
        beq     3f
        sbcs    r0, r0                          @ -1 if lower, else 0
        orr     r0, #1
        .cfi_remember_state
        restore longer
        bx      lr
        .cfi_restore_state
3:      asrs    r0, longer, #31
        cmp     longer, #0
        it      gt
        movgt   r0, #1
        restore longer
        bx      lr
end_routine cmpAC

header  .req r4
length  .req r5
result  .req r6

/* Starts a string of `length` bytes: leaves it in `result`, its bytes at HEAP and its end in SCRATCH. */
.macro start_string full
        add     EXTRA, length, #STRING_BYTES + WORD - 1
        bic     EXTRA, #WORD - 1
        check_room \full
        preload_heap
        core_header header, CORE_STRING
        mov     result, HEAP
        stm     HEAP!, {header, length}
.endm

.macro finish_string
        mov     HEAP, SCRATCH
        mov     r0, result
        bx      lr
.endm

/* Copies `count` bytes from `left` to HEAP, which are both aligned. Changes r3-r5 and EXTRA. */
.macro copy_aligned
        subs    count, #4 * WORD
        blt     .Lrest\@
.Lfour\@:
        ldm     left!, {r3-r5, EXTRA}
        stm     HEAP!, {r3-r5, EXTRA}
        subs    count, #4 * WORD
        bge     .Lfour\@
.Lrest\@:
        adds    count, #4 * WORD
.Ltwo\@:
        ldm     left!, {r3, r4}
        stm     HEAP!, {r3, r4}
        subs    count, #2 * WORD
        bgt     .Ltwo\@
.endm

/* The first string, followed by the second. */
routine catAC
        ldr     count, [left, #ARRAY_SIZE]
        ldr     length, [right, #ARRAY_SIZE]
        add     length, count
        start_string 2f
        adds    left, #STRING_BYTES
        copy_aligned
        add     HEAP, count                     @ back over the bytes too many
        adds    right, #ARRAY_SIZE
        ldm     right!, {count}
1:      ldm     right!, {r3, r4}
        str     r3, [HEAP], #WORD
        str     r4, [HEAP], #WORD
        subs    count, #2 * WORD
        bgt     1b
        finish_string
2:      collect_and_retry 2, catAC, clean_make_room
end_routine catAC

from    .req r1
upto    .req r2

/* Takes a string and two indices: the bytes from the first to the second, as far as the string has them. */
routine sliceAC
        ldr     length, [left, #ARRAY_SIZE]
        bic     from, from, from, asr #31
        cmp     upto, length
        it      lt
        addlt   length, upto, #1
        subs    length, length, from
        itt     le
        movle   length, #0
        movle   from, #0
        start_string 2f
        add     left, from
1:      ldr     r3, [left, #STRING_BYTES]
        ldr     r4, [left, #STRING_BYTES + WORD]
        adds    left, #2 * WORD
        stm     HEAP!, {r3, r4}
        cmp     HEAP, SCRATCH
        blo     1b
        finish_string
2:      subs    upto, length, #1                @ `from` may have changed
        add     upto, from
        collect_and_retry 1, sliceAC, clean_make_room
end_routine sliceAC

index   .req r1

/* Takes a string, an index and a Char: a copy with that Char at the index. */
routine updateAC
        ldr     length, [left, #ARRAY_SIZE]
        cmp     index, length
        it      hs
        bhs     clean_bad_index
        start_string 1f
        save    r2
        add     index, HEAP
        mov     count, length
        adds    left, #STRING_BYTES
        copy_aligned
        restore r2
        strb    r2, [index]
        finish_string
1:      collect_and_retry 1, updateAC, clean_make_room
end_routine updateAC

number  .req r0
cursor  .req r1
rest    .req r2
tenth   .req r3

#define RECIPROCAL_OF_TEN 0xcccccccd            /* scaled by 2 to the power of 32 + RECIPROCAL_SHIFT */
#define RECIPROCAL_SHIFT 3

/* char *clean_format_int(int number, char *end), for C too. It changes only r0-r3 and SCRATCH. */
routine clean_format_int
        save    r4
        ldr     SCRATCH, =RECIPROCAL_OF_TEN
        movs    rest, number
        it      mi
        negmi   rest, rest
1:      umull   r4, tenth, rest, SCRATCH
        lsrs    tenth, #RECIPROCAL_SHIFT
        add     r4, tenth, tenth, lsl #2
        sub     r4, rest, r4, lsl #1
        adds    r4, #'0'
        strb    r4, [cursor, #-1]!
        movs    rest, tenth
        bne     1b
        cmp     number, #0
        itt     mi
        movmi   r4, #'-'
        strbmi  r4, [cursor, #-1]!
        mov     r0, cursor
        restore r4
        bx      lr
end_routine clean_format_int

#define MOST_DIGIT_BYTES (3 * WORD)

/* An Int in decimal. The digits are formatted in the slack, and then moved up to the header. */
routine ItoAC
        cmp     HEAP, HEAP_LIMIT
        bhs     1f
        preload_heap
        mov     result, lr
        .cfi_register lr, result
        add     length, HEAP, #STRING_BYTES + MOST_DIGIT_BYTES
        mov     cursor, length
        bl      clean_format_int
        subs    r2, length, r0
        ldr     r3, [r0]
        ldr     r4, [r0, #WORD]
        ldr     r5, [r0, #2 * WORD]
        core_header r1, CORE_STRING
        mov     r0, HEAP
        stm     HEAP, {r1-r5}
        adds    r2, #STRING_BYTES + WORD - 1
        bic     r2, #WORD - 1
        add     HEAP, r2
        bx      result
        .cfi_restore lr
1:      collect_and_retry 0, ItoAC
end_routine ItoAC
