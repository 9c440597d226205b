/* The loop of the copying collector; copy_cases.c has its rarer cases.
 *
 * Word 0 of a node or block that has been copied is its new address, which unlike a header has both low bits clear.
 * A copy's first pointer is followed at once. Its others wait in one of three lists, whose entries are written over
 * the old nodes, so the collector needs no stack and looks at each node once:
 *
 *   pairs          copy, next         the copy's second field
 *   runs           copy, next, end    the slots from RUN_START past `copy` up to `end`
 *   record arrays  copy, next, end    the pointers of the elements up to `end`
 */
#include "asm/macros.h"
#include "boxes.h"
#include "copy.h"
#include "shortcut.h"

#define NODE_BYTES (THUNK_WORDS * WORD)
#define RUN_START ARRAY_ELEMENTS
#define PENDING_NEXT WORD
#define PENDING_END (2 * WORD)
#define BYTE_SHIFT 3
#define PRELOAD_BYTES 240               /* far enough for memory's latency, and in reach of a `pld` either way */
#define LONG_STRING_BYTES 256           /* from here on, a string is copied as an array is */

#if RUN_START != NODE_BYTES
#error "a block directly after its node must start where an array's elements do"
#endif

node    .req r0         @ the old node that `slot` points at
header  .req r1
first   .req r2
second  .req r3
count   .req r4
slot    .req r5
free    .req r6
pairs   .req r7
from    .req r8         @ pointers are followed if they are less than `span` above this
span    .req r10
cursor  .req r11        @ in the current run
run_end .req lr

/* `cons` is word 0 of a list cell. The conservative assignment has no register to keep it in, and loads it for each use. */
#ifdef RESERVE_R9
cons    .req SCRATCH
#define ONCE(...)
#define AT_EACH_USE(...) __VA_ARGS__
#define SAVED r0, r1, r2, r3, KEPT_FOR_C         /* with lr, an even number, which keeps sp aligned */
#else
cons    .req r9
#define ONCE(...) __VA_ARGS__
#define AT_EACH_USE(...)
#define SAVED r0, r1, r2, KEPT_FOR_C
#endif

.macro load_cons
        ldr     cons, =CONS_LABEL + CONS_WORD_OFFSET
.endm

/* The locals, at sp. */
#define ROOTS 0
#define ROOTS_END WORD
#define SPARE (2 * WORD)

.macro if_outside address, target
        sub     SCRATCH, \address, from
        cmp     SCRATCH, span
        bhs     \target
.endm

/* A copied block starts with its new address. So may an unboxed word, which then only delays a shortcut. */
.macro if_block_reached block, target, spare
        ldr     SCRATCH, =clean_copier
        ldr     \spare, [\block]
        ldr     SCRATCH, [SCRATCH, #COPIER_TO]
        cmp     \spare, SCRATCH
        it      hs
        cmphs   free, \spare
        bhi     \target
.endm

.macro load_header object, reached, header
        ldr     \header, [\object]
        lsls    SCRATCH, \header, #EVALUATED_TO_SIGN
        beq     \reached
.endm

        shortcut_routine clean_copy_shortcut

/* Adds the entry at `node` to the runs; its first word is in place. Changes `first`. */
.macro add_run end
        ldr     SCRATCH, =clean_copier
        ldr     first, [SCRATCH, #COPIER_RUNS]
        strd    first, \end, [node, #PENDING_NEXT]
        str     node, [SCRATCH, #COPIER_RUNS]
.endm

/* Copies the block at `header`, of a node with `second` fields. Its first word is in `first`. Changes all three. */
.macro copy_block
        str     free, [header]
        subs    second, #INLINE_FIELDS
.Lword\@:
        stm     free!, {first}
        ldr     first, [header, #WORD]!
        subs    second, #1
        bne     .Lword\@
        stm     free!, {first}
.endm

        .weak   static_characters
        .hidden static_characters

/* void clean_copy_roots(Node **slots, Node **end), for C. */
routine clean_copy_roots
        save    SAVED, lr
        ldr     SCRATCH, =clean_copier
        ldrd    from, span, [SCRATCH, #COPIER_FROM]
        sub     span, from
        ldr     free, [SCRATCH, #COPIER_FREE]
        ONCE(load_cons)
        movs    pairs, #0
        mov     cursor, run_end
        b       .Lnext

.Lpair:                                         @ two pointers
        ldrd    first, second, [node, #FIRST_FIELD]
        str     free, [slot]
        strd    free, pairs, [node]
        mov     pairs, node
        adds    slot, free, #FIRST_FIELD
        stm     free!, {header, first, second}
.Lfollow_first:
        mov     node, first
.Lvisit:
        if_outside node, .Lnext
.Linside:
        ldr     header, [node]
        pld     [node, #PRELOAD_BYTES]          @ lazy lists run upwards, and strict structures downwards
        pld     [node, #-PRELOAD_BYTES]
        pld     [free, #PRELOAD_BYTES]
        AT_EACH_USE(load_cons)
        cmp     header, cons
        beq     .Lpair
        lsls    count, header, #EVALUATED_TO_SIGN
        bmi     .Levaluated
        bne     .Lthunk
.Lupdate:                                       @ `header` is what the slot is to hold
        str     header, [slot]
.Lnext:
        cbz     pairs, .Lnext_in_run
        ldm     pairs, {slot, pairs}
        ldr     node, [slot, #SECOND_FIELD]!
        sub     SCRATCH, node, from
        cmp     SCRATCH, span
        blo     .Linside
        b       .Lnext

.Lnext_in_run:
        cmp     cursor, run_end
        beq     .Lnext_run
.Lrun:
        mov     slot, cursor
        ldr     node, [cursor], #WORD
        sub     SCRATCH, node, from
        cmp     SCRATCH, span
        blo     .Linside
        b       .Lnext_in_run

.Lnext_run:
        ldr     second, =clean_copier
        ldrd    node, header, [second, #COPIER_RUNS]
        cbz     node, 1f
        ldm     node, {header, first, run_end}
        str     first, [second, #COPIER_RUNS]
        add     cursor, header, #RUN_START
        b       .Lrun
1:      cbnz    header, .Lnext_record
        ldrd    first, second, [sp, #ROOTS]
        cmp     first, second
        beq     .Ldone
        ldm     first!, {slot}
        str     first, [sp, #ROOTS]
        ldr     node, [slot]
        b       .Lvisit

.Lnext_record:                                  @ the last element of the entry at `header` becomes the run
        ldm     header, {node, first, cursor}
        ldr     slot, [node, #ARRAY_DESCRIPTOR]
        ldrh    count, [slot, #ARITY]
        sub     count, #RECORD_FLAG
        sub     cursor, cursor, count, lsl #2
        str     cursor, [header, #PENDING_END]
        ldrh    count, [slot, #RECORD_POINTERS]
        add     run_end, cursor, count, lsl #2
        adds    node, #ARRAY_ELEMENTS
        cmp     node, cursor
        it      eq
        streq   first, [second, #COPIER_RECORD_ARRAYS]
        b       .Lrun

.Ldone:
        ldr     SCRATCH, =clean_copier
        str     free, [SCRATCH, #COPIER_FREE]
        pop     {SAVED, pc}

.Lthunk:
        ldr     count, [header, #THUNK_ARITY - THUMB_BIT]
        cmp     count, #INLINE_FIELDS
        beq     .Lpair
        bhi     .Lother_thunk
.Lthree_words:                                  @ `count` is the number of pointers: 0 or 1
        ldrd    first, second, [node, #FIRST_FIELD]
        str     free, [slot]
        str     free, [node]
        adds    slot, free, #FIRST_FIELD
        stm     free!, {header, first, second}
        cmp     count, #0
        bne     .Lfollow_first
        b       .Lnext

.Levaluated:
        ldrh    count, [header, #ARITY]
        cbz     count, .Lno_fields
        cmp     count, #INLINE_FIELDS
        beq     .Lpair
        bhi     .Lmany_fields
.Ltwo_words:                                    @ `count` as above
        ldr     first, [node, #FIRST_FIELD]
        str     free, [slot]
        str     free, [node]
        adds    slot, free, #FIRST_FIELD
        stm     free!, {header, first}
        cmp     count, #0
        bne     .Lfollow_first
        b       .Lnext

.Lno_fields:
        AT_EACH_USE(load_cons)
        sub     second, cons, header
        cmp     second, #-CORE_INT
        bne     .Lnot_int
        ldr     first, [node, #FIRST_FIELD]
        cmp     first, #SMALL_INTEGERS
        blo     1f
        str     free, [slot]
        str     free, [node]
        stm     free!, {header, first}
        b       .Lnext
1:      ldr     second, =small_integers
.Lstatic_box:
        add     header, second, first, lsl #BOX_SHIFT
        b       .Lupdate
.Lnot_int:
        sub     first, second, #-CORE_NIL + 1
        cmp     first, #CORE_NIL - CORE_ARRAY
        blo     .Ldata
        subs    header, #TAG - STATIC_NODE
        b       .Lupdate

.Lmany_fields:
        mov     second, count
        cmp     count, #RECORD_FLAG
        blo     .Lwith_block
        sub     second, #RECORD_FLAG
        ldrh    count, [header, #RECORD_POINTERS]
        cmp     second, #INLINE_FIELDS
        bhi     .Lwith_block
        beq     1f
        cmp     second, #0
        bne     .Ltwo_words
        str     free, [slot]
        str     free, [node]
        stm     free!, {header}
        b       .Lnext
1:      cmp     count, #INLINE_FIELDS
        beq     .Lpair
        b       .Lthree_words

.Lwith_block:                                   @ `second` fields, of which `count` are pointers
        str     free, [slot]
        str     free, [node]
        adds    slot, free, #FIRST_FIELD
        ldr     first, [node, #FIRST_FIELD]
        stm     free!, {header, first}
        adds    free, #WORD
        ldr     header, [node, #ARGUMENT_BLOCK]
        if_outside header, .Lblock_placed
        cmp     count, #1
        bls     .Lunboxed_block
        if_block_reached header, .Lshared_block, first
        str     free, [slot, #ARGUMENT_BLOCK - FIRST_FIELD]
        subs    count, #1
        add     count, free, count, lsl #2
        copy_block
        add_run count
        ldr     node, [slot]
        b       .Lvisit
.Lshared_block:
        mov     header, first
        b       .Lblock_placed
.Lunboxed_block:
        ldr     node, =clean_copier
        movs    first, #1
        ldr     SCRATCH, [node, #COPIER_MARKS]
        strb    first, [node, #COPIER_HAS_MARKS]
        ubfx    node, header, #MARK_SHIFT, #BYTE_SHIFT
        add     SCRATCH, SCRATCH, header, lsr #MARK_SHIFT + BYTE_SHIFT
        lsls    first, node
        ldrb    node, [SCRATCH]
        tst     node, first
        orr     node, first
        ldr     first, [header]
        bne     .Lshared_block
        strb    node, [SCRATCH]
        mov     node, free
        copy_block
        mov     header, node
.Lblock_placed:                                 @ at `header`
        str     header, [slot, #ARGUMENT_BLOCK - FIRST_FIELD]
        cmp     count, #0
        beq     .Lnext
        ldr     node, [slot]
        b       .Lvisit

.Lother_thunk:
        cmp     count, #0
        bmi     .Lselector
        uxtb    second, count
        sub     count, second, count, lsr #UNBOXED_SHIFT
        cmp     second, #INLINE_FIELDS
        bls     .Lthree_words
        str     free, [slot]
        str     free, [node]
        adds    slot, free, #FIRST_FIELD
        stm     free!, {header}
        adds    header, node, #FIRST_FIELD
1:      ldm     header!, {first}
        stm     free!, {first}
        subs    second, #1
        bne     1b
        cmp     count, #1
        blo     .Lnext
        beq     2f
        add     count, slot, count, lsl #2      @ the entry starts a word on, for a run from the second field
        subs    first, slot, #RUN_START - WORD
        str     first, [node, #WORD]!
        add_run count
2:      ldr     node, [slot]
        b       .Lvisit

.Lselector:                                     @ or an indirection
        mov     r2, count
        mov     count, node
        str     run_end, [sp, #SPARE]
        bl      clean_copy_shortcut
        ldr     run_end, [sp, #SPARE]
        str     node, [slot]
        cmp     node, count
        bne     .Lvisit
        ldr     header, [node]
        lsls    count, header, #EVALUATED_TO_SIGN
        bmi     .Levaluated
        ldr     count, [header, #THUNK_ARITY - THUMB_BIT]
        lsrs    count, #31                      @ one pointer, unless a cycle has left a black hole
        b       .Lthree_words

.Ldata:                                         @ `second` is minus the core offset, and `count` is 0
        cmp     second, #-CORE_STRING
        beq     .Lstring
        cmp     second, #-CORE_REAL
        beq     .Lthree_words
        cmp     second, #-CORE_ARRAY
        beq     .Larray
        cmp     second, #-CORE_CHAR
        bne     .Ltwo_words
        ldr     second, =static_characters
        cmp     second, #0
        beq     .Ltwo_words
        ldrb    first, [node, #FIRST_FIELD]
        b       .Lstatic_box

.Lstring:
        ldr     count, [node, #ARRAY_SIZE]
        cmp     count, #LONG_STRING_BYTES
        bhs     .Larray
        str     free, [slot]
        str     free, [node], #STRING_BYTES
        stm     free!, {header, count}
        subs    count, #4 * WORD
        blt     2f
1:      ldm     node!, {r1-r3, r5}
        stm     free!, {r1-r3, r5}
        subs    count, #4 * WORD
        bge     1b
2:      adds    count, #4 * WORD
        beq     .Lnext
3:      ldm     node!, {first}
        stm     free!, {first}
        subs    count, #WORD
        bgt     3b
        b       .Lnext

.Larray:
        ldr     count, =clean_copier
        str     free, [count, #COPIER_FREE]
        str     run_end, [sp, #SPARE]
        bl      clean_copy_array
        ldr     run_end, [sp, #SPARE]
        ldr     free, [count, #COPIER_FREE]
        mov     header, r0
        b       .Lupdate
end_routine clean_copy_roots
