/* Stands in for a compiled program: `_system`'s descriptors, some more for the tests, and a Start that calls C. */
#include "asm/macros.h"

.macro name text
        .word   2f - 1f
1:      .ascii  "\text"
2:      .balign WORD
.endm

.macro global name
        .global \name
\name:
.endm

/* `last` takes the last argument. */
.macro descriptor label, text, arity=0, last=0
        .word   \label + TAG
global \label
        .set    .Lheld, 0
        .rept   \arity
        .short  .Lheld, ARITY_STRIDE * (\arity - .Lheld)
        .if     .Lheld == \arity - 1
        .word   \last
        .elseif .Lheld == 0
        .word   clean_add_argument_0
        .elseif .Lheld == 1
        .word   clean_add_argument_1
        .elseif .Lheld == 2
        .word   clean_add_argument_2
        .else
        .word   clean_add_argument_n
        .endif
        .set    .Lheld, .Lheld + 1
        .endr
        .short  \arity, 0, 0, \arity
        .word   0
        name    "\text"
.endm

.macro record label, types, pointers, unboxed, nested
.Lname\@:
        name    \label
        .word   0, .Lname\@
global \label
        .short  RECORD_FLAG + \pointers + \unboxed, \pointers
        .asciz  "\types"
        .balign WORD
        .ifnb   \nested
        .word   \nested
        .endif
.endm

        .section .rodata
        .balign WORD
        descriptor _ARRAY_, _ARRAY_
        descriptor _STRING_, _STRING_
        .irp label, REAL, INT, BOOL, CHAR, REAL32, INT32
        descriptor \label, \label
        .endr
        descriptor _Nil, Nil
        descriptor _Cons, Cons, 2
        descriptor ARRAY_BOX, ARRAY, 1
        descriptor _Tuple, _Tuple, 32
        descriptor e__predef_d_Unit, _Unit
        descriptor Collect3, Collect3, 3, pair_up
        descriptor Collect9, Collect9, 9, pair_up
        descriptor Pass1, Pass1, 1, pass_on
        descriptor Pass2, Pass2, 2, pass_on
        descriptor Pass5, Pass5, 5, pass_on

        record  Record01, "i", 0, 1
        record  Record02, "r", 0, 2
        record  Record10, "a", 1, 0
        record  Record11, "ca", 1, 1
        record  Record20, "aa", 2, 0
        record  Record03, "iii", 0, 3
        record  Record12, "a(i,i)", 1, 2
        record  Record32, "daa{i}ia", 3, 2, Record01
        record  IntCell, "lia", 1, 1

/* A thunk's header words and entry. */
.macro thunk label, arity, descriptor=0
section_for \label
        .word   \descriptor, \arity
entry \label
        .cfi_startproc
.endm

/* A thunk that the tests never evaluate. */
.macro inert label, arity, descriptor=0
thunk \label, \arity, \descriptor
        udf     #0
end_routine \label
.endm

.macro selector label, arity, offset, second_offset=0, result=0
        .section .rodata
        .word   \result
.Ldescriptor\@:
        .short  0, ARITY_STRIDE, \offset, \second_offset
        inert   \label, \arity, .Ldescriptor\@
.endm

        .irp pointers, 0, 1, 2, 3, 5
        .irp unboxed, 0, 1, 3
        inert   Thunk\pointers\unboxed, (\pointers + \unboxed + UNBOXED_FACTOR * \unboxed)
        .endr
        .endr
        selector SelectFirst, TUPLE_SELECTOR, 4
        selector SelectSecond, TUPLE_SELECTOR, 8
        selector SelectThird, TUPLE_SELECTOR, 16
        selector SelectReal, UNBOXED_SELECTOR, 12, 16, (REAL + TAG)

thunk _cycle_in_spine, 0
        align_stack r0
        b       clean_cycle_error
end_routine _cycle_in_spine

/* Evaluates to a copy of its argument. */
thunk Forward, 1
        ldr     r1, [r0, #FIRST_FIELD]
        b       clean_evaluate_update
end_routine Forward

/* The same, by way of a function that evaluates its argument. */
thunk Call, 1
        mov     EXTRA, r0
        ldr     r0, [r0, #FIRST_FIELD]
        ldr     r6, =1f + THUMB_BIT
        b       clean_call_update
1:      ldr     pc, [r0]
end_routine Call

/* For C: double call_back(double x, int, int, int, int, int fifth). Collects, and gives x + fifth. */
routine call_back
        push    {r0-r3}
        ldr     r0, =1f + THUMB_BIT
        b       clean_callback
1:      push    {lr}
        vldr    d8, [r1]
        bl      clean_collect
        frame   (SAVED_WORDS + 1), SAVED_WORDS, 0
        vldr    s0, [r0, #4 * WORD]
        vcvt.f64.s32 d0, s0
        vadd.f64 d0, d0, d8
        vstr    d0, [r1]
        pop     {pc}
end_routine call_back

/* An apply entry that gives the list cell of the function node and its last argument. */
routine pair_up
        cmp     HEAP, HEAP_LIMIT
        bhs     1f
        mov     r3, r1
        mov     r2, r0
        mov     r1, CONS
        mov     r0, HEAP
        stm     HEAP!, {r1-r3}
        bx      lr
1:      collect_and_retry 2, pair_up
end_routine pair_up

/* An apply entry that collects, and gives its last argument. */
routine pass_on
        push    {lr}
        bl      clean_collect
        frame   (SAVED_WORDS + 1), SAVED_WORDS, 0b10
        mov     r0, r1
        pop     {pc}
end_routine pass_on

/* A heap check as generated code has it. */
routine check_heap
        push    {lr}
        bl      clean_check_heap
        frame   (SAVED_WORDS + 1), SAVED_WORDS, 0
        pop     {pc}
end_routine check_heap

/* Takes a node and a depth: collects under that many frames that each hold the node, and gives its evaluated self.
 * The frames are too wide for the collector's cache if the depth is a multiple of 16. */
#define WIDE 40
routine descend
        cbz     r1, 2f
        tst     r1, #15
        sub     r1, #1
        beq     1f
        push    {r0, r1, lr}
        bl      descend
        frame   3, 2, 0b001
        pop     {r1, r2, lr}
        b       3f
1:      push    {r0, lr}
        sub     sp, #WIDE * WORD
        bl      descend
        frame   (WIDE + 2), (WIDE + 1), (1 << WIDE)
        add     sp, #WIDE * WORD
        pop     {r1, lr}
3:      cmp     r0, r1
        it      ne
        movne   r0, #0
        bx      lr
2:      push    {lr}
        mov     r3, r0
        bl      clean_collect
        frame   (SAVED_WORDS + 1), SAVED_WORDS, 0b1000
        bl      clean_evaluate_r3_of_8
        frame   (SAVED_WORDS + 1), SAVED_WORDS, 0b1000
        mov     r0, r3
        pop     {pc}
end_routine descend

/* Takes the address of seven arguments, and the code to call with them. */
routine spread_arguments
        mov     SCRATCH, r1
        ldm     r0, {r0-r6}
        bx      SCRATCH
end_routine spread_arguments

routine clean_start
        push    {lr}
        align_stack r0
        ldr     r4, =run_test
        bl      clean_call_c
        frame   1, 0, 0
        mov     sp, EXTRA
        pop     {pc}
end_routine clean_start
