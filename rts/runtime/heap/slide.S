/* Gives the marked objects their new addresses, and then moves them. compact.h describes the bits and the chains.
 *
 * Live objects lie in *runs*. So that the move need not look at them again, the gap before a run describes it: the
 * gap's last word is the run's end, and its first word, if that is another, is the run's start plus WIDE_GAP.
 */
#include "asm/macros.h"
#include "compact.h"

#define WIDE_GAP 1

object  .req r0
header  .req r1
count   .req r2
work    .req r3
marks   .req r4         @ the bits of this chunk that are yet to be taken
end     .req r5         @ of the object before
bits    .req r6
chunk   .req r7
shift   .req r8         @ how far this run moves down
top_bit .req r10
end_note .req r11       @ the word that is to hold the end of this run
target  .req SCRATCH
real_header .req lr

#define SAVED r0, r1, r2, r4, r5, r6, r7, r8, r10, r11, SCRATCH

/* The locals, at sp. The first run stays where it is, and has no gap before it. */
#define FIRST_RUN_END 0
#define HEAP_END WORD

/* Word *clean_slide(Word *start, Word *end), for C. */
routine clean_slide
        save    SAVED, lr
        mov     end, r0
        mov     bits, r1
        sub     chunk, r0, #CHUNK_BYTES
        mov     shift, #0
        mov     top_bit, #1 << 31
        add     end_note, sp, #FIRST_RUN_END
        movs    marks, #0
.Lresume:
        ldr     real_header, =CONS_LABEL + CONS_WORD_OFFSET + CORE_REAL
        b       .Lnext

.Lnext_chunk:
        ldr     work, [sp, #HEAP_END]
1:      adds    chunk, #CHUNK_BYTES
        cmp     chunk, work
        bhs     .Lmove
        ldm     bits!, {marks}
        cmp     marks, #0
        beq     1b
        b       .Lobject

.Ltwo_fields:
        movs    count, #INLINE_FIELDS
.Lfields:                                       @ `count` words follow the object's first
        add     end, object, count, lsl #2
        adds    end, #WORD
.Lnext:
        cmp     marks, #0
        beq     .Lnext_chunk
.Lobject:
        clz     work, marks
        add     object, chunk, work, lsl #2
        lsr     work, top_bit, work
        ldr     header, [object]
        bics    marks, work
        subs    work, object, end
        bne     .Lgap
.Lin_run:
        sub     target, object, shift
        classify header, work
        bls     .Lblock
1:      ldr     count, [header, #-LINK]
        str     target, [header, #-LINK]
        mov     header, count
        classify count, work
        bhi     1b
        str     header, [object]
        bcc     .Lunevaluated
        ldrh    count, [header, #ARITY]
        cbz     count, .Ldata
        cmp     count, #INLINE_FIELDS
        bls     .Lfields
        subs    count, #RECORD_FLAG             @ unsigned, a constructor's count stays above INLINE_FIELDS
        cmp     count, #INLINE_FIELDS
        bls     .Lfields
        add     end, object, #THUNK_WORDS * WORD
        b       .Lnext

.Ldata:
        add     end, object, #FIRST_FIELD + WORD
        cmp     header, real_header             @ only arrays and strings come before Reals
        bhi     .Lnext
        beq     .Ltwo_fields
        mov     end, object
        bl      clean_array_words
        add     end, end, r0, lsl #2
        b       .Lresume

.Lgap:                                          @ of `work` bytes
        add     shift, work
        str     end, [end_note]
        adds    work, object, #WIDE_GAP
        str     work, [end]
        sub     end_note, object, #WORD
        b       .Lin_run

.Lunevaluated:
        beq     .Lblock
        ldr     count, [header, #THUNK_ARITY - THUMB_BIT]
        cmp     count, #INLINE_FIELDS
        ble     .Ltwo_fields
        uxtb    count, count
        cmp     count, #INLINE_FIELDS
        bhi     .Lfields
        b       .Ltwo_fields

first   .req SCRATCH    @ the block's own first word

.Lblock:                                        @ `header` is the owner's slot
        ldr     work, [header]
        str     target, [header]
        str     work, [object]
        mov     first, work
        subs    count, header, #ARGUMENT_BLOCK - LINK
        find_chain_end count, header, work
        ldrh    count, [header, #ARITY]
        subs    work, count, #RECORD_FLAG
        it      hs
        movhs   count, work
        add     end, object, count, lsl #2
        sub     end, #WORD
        cmp     first, object
        bls     .Lnext
        cmp     work, #0
        it      ge
        ldrhge  count, [header, #RECORD_POINTERS]
        ldr     work, [sp, #HEAP_END]
        cmp     count, #2
        it      hs
        cmphs   work, first
        bls     .Lnext
        thread  object, first, work
        b       .Lnext

to      .req r0
from    .req r1
run_end .req r7

.Lmove:
        str     end, [end_note]
        ldr     run_end, [sp, #FIRST_RUN_END]
        b       4f
1:      mov     from, run_end
        ldm     from!, {run_end}
        lsls    work, run_end, #31              @ WIDE_GAP
        itt     ne
        subne   from, run_end, #WIDE_GAP
        ldrne   run_end, [from, #-WORD]
        subs    SCRATCH, run_end, #4 * WORD
        b       3f
2:      ldm     from!, {r2, r3, r4, r6}
        stm     to!, {r2, r3, r4, r6}
3:      cmp     from, SCRATCH
        blo     2b
2:      ldm     from!, {r2, r3}                 @ a word too many lands in the gap that is left behind
        stm     to!, {r2, r3}
        subs    work, from, run_end
        blo     2b
        subs    to, work
        b       5f
4:      mov     to, run_end
5:      cmp     run_end, end
        bne     1b
        add     sp, #WORD
        .cfi_adjust_cfa_offset -WORD
        pop     {r1, r2, r4-r8, r10, r11, SCRATCH, pc}
end_routine clean_slide
