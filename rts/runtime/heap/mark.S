/* Marks and threads the live objects, as compact.h describes.
 *
 * An object's pointers are visited from the last to the first, up to the first word that is no pointer: its header or
 * a link. The way back is kept by reversing pointers. `parent` is the slot that led to the current object, and its low
 * bits tell what to do on returning there:
 *
 *   0             a field; the slot holds the parent before it
 *   TO_OWNER      an ARGUMENT_BLOCK slot, likewise. Meanwhile the block's chain ends with its first word plus STOP
 *   TO_BLOCK      a block whose first word is being visited; its chain ends with the owner's slot
 *   TO_ELEMENT    a slot of an array, which holds the array, or a root, which holds 0. Meanwhile the array's chain ends
 *                 with its size times 4 plus STOP, and in place of its size it has the parent before it
 */
#include "asm/macros.h"
#include "boxes.h"
#include "compact.h"
#include "shortcut.h"

#define TO_OWNER 1
#define TO_BLOCK 2
#define TO_ELEMENT 3
#define STOP 1

node    .req r0
header  .req r1
count   .req r2
work    .req r3
slot    .req r4
parent  .req r5
bits    .req r6
start   .req r7         @ pointers are followed if they are less than `span` above this
span    .req r8
top_bit .req r10
array_header .req r11
chunk   .req SCRATCH    @ after `mark`: the number of the word of bits
before  .req lr         @ after `mark`: that word as it was

/* With the two arguments, which are at sp, an even number. */
#define SAVED r0, r1, r2, r4, r5, r6, r7, r8, r10, r11, SCRATCH

/* Else leaves the object's offset in `offset`. */
.macro if_outside object, target, offset=SCRATCH
        subs    \offset, \object, start
        cmp     \offset, span
        bhs     \target
.endm

/* Takes an offset in `work`. */
.macro mark already_marked
        lsr     chunk, work, #CHUNK_SHIFT
        lsrs    work, #2
        ldr     before, [bits, chunk, lsl #2]
        ror     work, top_bit, work
        orr     work, before
        cmp     work, before
        beq     \already_marked
        str     work, [bits, chunk, lsl #2]
.endm

.macro unmark
        str     before, [bits, chunk, lsl #2]
.endm

/* Takes the block's offset in SCRATCH. */
.macro if_block_reached block, target, spare
        lsr     \spare, SCRATCH, #CHUNK_SHIFT
        ldr     \spare, [bits, \spare, lsl #2]
        ubfx    SCRATCH, SCRATCH, #2, #CHUNK_SHIFT - 2
        lsls    \spare, SCRATCH
        bmi     \target
.endm

.macro load_header object, reached, header
        if_outside \object, .Lintact\@
        if_block_reached \object, \reached, \header
.Lintact\@:
        ldr     \header, [\object]
.endm

        shortcut_routine clean_mark_shortcut

        .weak   static_characters
        .hidden static_characters

/* void clean_mark_roots(Node **slots, Node **end), for C. */
routine clean_mark_roots
        save    SAVED, lr
        ldr     work, =clean_compacted
        ldrd    start, bits, [work]
        sub     span, bits, start
        mov     top_bit, #1 << 31
        ldr     array_header, =CONS_LABEL + CONS_WORD_OFFSET + CORE_ARRAY
.Lnext_root:                                    @ `parent` does not matter
        ldrd    count, work, [sp]
        cmp     count, work
        it      eq
        popeq   {SAVED, pc}
        ldm     count!, {slot}
        str     count, [sp]
        movs    parent, #0
        b       .Lelement

.Lfinished:                                     @ `slot` is the object's first word
        mov     node, slot
.Lascend:                                       @ from `node`
        lsls    work, parent, #30
        bne     .Lspecial_parent
        mov     slot, parent
        ldr     parent, [slot]
.Lthread:
        thread  slot, node, work
.Lnext:
        ldr     node, [slot, #-WORD]!
.Lfield:
        lsls    work, node, #30
        bne     .Lfinished
        if_outside node, .Lnext, work
        str     parent, [slot]
        mov     parent, slot
.Lvisit:                                        @ `slot` is `node` only if no shortcut is left to take
        ldr     header, [node]
        mark    .Lascend
        lsls    work, header, #EVALUATED_TO_SIGN
        bpl     .Lthunk
        ldrh    count, [header, #ARITY]
        cbz     count, .Lno_fields
        cmp     count, #INLINE_FIELDS
        bhi     .Lmany_fields
.Lpointers:                                     @ `count` of them follow the first word of `node`
        add     slot, node, count, lsl #2
        ldr     node, [slot]
        b       .Lfield

.Lno_fields:
        subs    work, header, array_header
        beq     .Larray
#if FAVOURS_SPEED
        cmp     work, #CORE_INT - CORE_ARRAY
        bne     1f
        ldr     count, [node, #FIRST_FIELD]
        cmp     count, #SMALL_INTEGERS
        bhs     .Lascend
        ldr     work, =small_integers
2:      add     node, work, count, lsl #BOX_SHIFT
        b       .Lstatic
1:      cmp     work, #CORE_CHAR - CORE_ARRAY
        bne     1f
        ldr     work, =static_characters
        ldrb    count, [node, #FIRST_FIELD]
        cmp     work, #0
        bne     2b
1:
#endif
        cmp     work, #CORE_NIL - CORE_ARRAY
        blo     .Lascend
        subs    node, header, #TAG - STATIC_NODE
.Lstatic:
        unmark
.Loutside:                                      @ as .Lascend, but `node` has no chain
        lsls    work, parent, #30
        bne     .Lspecial_parent
        mov     slot, parent
        ldr     parent, [slot]
        str     node, [slot]
        b       .Lnext

.Lthunk:
        ldr     count, [header, #THUNK_ARITY - THUMB_BIT]
        asrs    work, count, #UNBOXED_SHIFT
        beq     .Lpointers
        bmi     .Lselector
        uxtb    count, count
        subs    count, work
        b       .Lpointers

.Lselector:                                     @ or an indirection
        cmp     slot, node
        itt     eq
        moveq   count, #1
        beq     .Lpointers
        unmark
        bl      clean_mark_shortcut
        mov     slot, node
        if_outside node, .Loutside, work
        b       .Lvisit

.Lmany_fields:
        subs    work, count, #RECORD_FLAG
        blo     1f
        ldrh    count, [header, #RECORD_POINTERS]
        cmp     work, #INLINE_FIELDS
        bls     .Lpointers
1:      add     slot, node, #ARGUMENT_BLOCK
        ldr     node, [slot]
        if_outside node, 4f, work
        ldr     header, [node]
        mark    2f
        cmp     count, #2
        blo     1f
        subs    count, #2
        adds    header, #STOP
        str     header, [node]
        str     parent, [slot]
        adds    parent, slot, #TO_OWNER
        b       .Lpointers
1:      mov     work, slot                      @ the block holds no pointer
        b       3f
2:      adds    work, slot, #LINK               @ another node owns it
3:      str     header, [slot]
        str     work, [node]
4:      cmp     count, #0
        it      eq
        subeq   slot, #WORD                     @ past the unboxed first field
        b       .Lnext

.Lspecial_parent:                               @ `mi` is TO_BLOCK or TO_ELEMENT
        bmi     .Lto_block_or_element
        adds    slot, node, #LINK               @ the block at `node` is done, but for its first word
        find_chain_end slot, header, work
        subs    parent, #TO_OWNER
        str     parent, [slot, #-LINK]
        adds    count, node, #TO_BLOCK
        subs    node, header, #STOP
        if_outside node, .Loutside, work
        cmp     node, count
        bhi     1f
        ldr     header, [node]                  @ it points down, and counts as the owner's field if it is no selector
        lsls    header, #EVALUATED_TO_SIGN
        bmi     .Lvisit
1:      mov     parent, count
        b       .Lvisit

.Lto_block_or_element:
        lsls    work, #1
        bne     .Lto_element
        adds    count, parent, #LINK - TO_BLOCK
        find_chain_end count, slot, work
        cmp     node, parent
        ldr     parent, [slot]
        str     node, [slot]
        bhi     .Lnext
        if_outside node, .Lnext, work
        b       .Lthread

.Larray:
        ldrd    count, header, [node, #ARRAY_SIZE]
        mov     slot, count
        cbz     header, 1f
        ldrh    work, [header, #RECORD_POINTERS] @ which a basic type has as 0, too
        cmp     work, #0
        beq     .Lascend
        ldrh    slot, [header, #ARITY]
        sub     slot, #RECORD_FLAG
        muls    slot, count
1:      add     slot, node, slot, lsl #2
        adds    slot, #ARRAY_ELEMENTS
        lsls    count, #2
        adds    count, #STOP
        strd    count, parent, [node]
        mov     parent, node
        b       .Lnext_element

.Lto_element:
        subs    slot, parent, #TO_ELEMENT
        ldr     parent, [slot]
        str     node, [slot]
        if_outside node, .Lnext_element, work
        thread  slot, node, work
.Lnext_element:                                 @ `parent` is the array
        cmp     parent, #0
        beq     .Lnext_root
        ldr     work, [parent, #ARRAY_DESCRIPTOR]
        cbz     work, 1f
        mov     r0, slot
        mov     r1, parent
        bl      clean_skip_unboxed
        mov     slot, r0
1:      subs    work, slot, parent
        cmp     work, #ARRAY_ELEMENTS
        beq     .Larray_finished
        subs    slot, #WORD
.Lelement:
        ldr     node, [slot]
        if_outside node, .Lnext_element, work
        str     parent, [slot]
        adds    parent, slot, #TO_ELEMENT
        b       .Lvisit

.Larray_finished:
        mov     node, parent
        adds    slot, node, #LINK
        find_chain_end slot, count, work
        str     array_header, [slot, #-LINK]
        lsrs    count, #2
        ldr     parent, [node, #ARRAY_SIZE]
        str     count, [node, #ARRAY_SIZE]
        b       .Lascend
end_routine clean_mark_roots
