/* Resolves selector thunks and indirections during a collection. A selector would otherwise keep all of its tuple.
 *
 * Each collector has a copy of this code, and first defines these, of which the last two may change their last operand:
 *
 *   if_outside node, target                  the collection leaves it alone
 *   if_block_reached block, target, spare    the block's words may be out of place
 *   load_header node, reached, header        goes to `reached` if the node's words may be out of place
 *
 * All three may change SCRATCH.
 */
#pragma once
/* clang-format off */

#define SECOND_FIELD (FIRST_FIELD + WORD)

/* How deep the subjects of selectors may be selectors themselves. Each level takes seven words of stack, and a board
 * has little. What lies deeper is resolved by a later collection. */
#if IS_BOARD
#define MOST_NESTING 4
#else
#define MOST_NESTING 32
#endif

/* Replaces a selector's offset in SCRATCH by the field. `rest` has the subject's fields from the second on. */
.macro select subject, rest
        subs    SCRATCH, #SECOND_FIELD
        it      hi
        subhi   SCRATCH, #WORD
        ite     lo
        ldrlo   SCRATCH, [\subject, #FIRST_FIELD]
        ldrhs   SCRATCH, [\rest, SCRATCH]
.endm

/* Takes an unreached node with its header and its negative arity, in r0-r2. Gives what it stands for, as far as that is
 * known without evaluation. A selector of an unboxed field turns into its box. Changes r0-r3 and SCRATCH.
 *
 * So that no chain is walked twice, its later links become indirections to the first, and that one to the end. The
 * first is a black hole meanwhile, so a cycle ends at one, as its evaluation would. */
.macro shortcut_routine name
link    .req r0
code    .req r1
other   .req r2
next    .req r3
first_link .req r4
stub    .req r5         @ the header that this link gets
rest    .req lr

routine \name
        movs    next, #MOST_NESTING
.Lnested:
        save    r3, r4, r5, lr                  @ with the nesting that is left at sp
        mov     first_link, link
        ldr     stub, =BLACK_HOLE_CODE
.Lfollow:
        ldr     next, [link, #FIRST_FIELD]
        adds    other, #-INDIRECTION
        beq     .Llink
.Lsubject:
        load_header next, .Lend, other
        lsls    SCRATCH, other, #EVALUATED_TO_SIGN
        bpl     .Lunevaluated_subject
        ldrh    other, [other, #ARITY]
        add     rest, next, #SECOND_FIELD
        cmp     other, #INLINE_FIELDS
        bhi     .Lwide_subject
.Lselect:
        ldr     other, [code, #THUNK_DESCRIPTOR - THUMB_BIT]
        ldr     code, [code, #THUNK_ARITY - THUMB_BIT]
        ldrh    SCRATCH, [other, #SELECTOR_OFFSETS]
        select  next, rest
        adds    code, #-UNBOXED_SELECTOR
        beq     .Lbox
        mov     next, SCRATCH
.Llink:
        strd    stub, first_link, [link]
        ldr     stub, =e_system_nind
        mov     link, next
        if_outside link, .Lend
        load_header link, .Lend, code
        lsls    other, code, #EVALUATED_TO_SIGN
        bmi     .Lend
        ldr     other, [code, #THUNK_ARITY - THUMB_BIT]
        cmp     other, #0
        bmi     .Lfollow
.Lend:
        cmp     link, first_link
        it      ne
        strdne  stub, link, [first_link]
        pop     {r3, r4, r5, pc}

.Lunevaluated_subject:                          @ it may stand for an evaluated one
        mov     rest, other
        ldr     other, [other, #THUNK_ARITY - THUMB_BIT]
        cmp     other, #0
        bpl     .Lend
        ldr     SCRATCH, [sp]
        subs    SCRATCH, #1
        blo     .Lend
        push    {link, code, next}
        .cfi_adjust_cfa_offset 3 * WORD
        mov     link, next
        mov     code, rest
        mov     next, SCRATCH
        bl      .Lnested
        mov     rest, link
        pop     {link, code, next}
        .cfi_adjust_cfa_offset -3 * WORD
        mov     next, rest
        load_header next, .Lend, other
        lsls    SCRATCH, other, #EVALUATED_TO_SIGN
        bmi     .Lsubject                       @ a second try at each level would take exponential time
        b       .Lend

.Lwide_subject:
        sub     other, #RECORD_FLAG
        cmp     other, #INLINE_FIELDS
        bls     .Lselect
        ldr     rest, [rest]
        if_outside rest, .Lselect
        if_block_reached rest, .Lend, other
        b       .Lselect

.Lbox:                                          @ where there is no second offset, the box has no use for that word
        str     SCRATCH, [link, #FIRST_FIELD]
        ldrh    SCRATCH, [other, #SELECTOR_OFFSETS + 2]
        select  next, rest
        str     SCRATCH, [link, #SECOND_FIELD]
        ldr     other, [other, #SELECTOR_RESULT]
        str     other, [link]
        b       .Lend
end_routine \name
.endm
