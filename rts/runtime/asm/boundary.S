/* Crossings between Clean and C. While C runs, clean_machine holds the heap registers and the innermost Clean frame. */
#include "macros.h"

machine .req r6

#define REAL_BYTES (2 * WORD)

        .global ABI_VERSION
        .set    ABI_VERSION, 0

/* A linker drops a part of the frame index with the one code section that it is tied to, but a partial link may have
 * joined the parts for many. This empty part is then among them, and keeps them for as long as `routine` is kept. */
.macro keep_frame_index routine
        .pushsection FRAME_INDEX_SECTION, "ao", %progbits, \routine
        .balign WORD
.Lkept_index:
        .popsection
        .reloc  ., R_ARM_NONE, .Lkept_index
.endm

/* Word clean_enter(Word first, Word second, Word code), for C. */
routine clean_enter
        keep_frame_index clean_enter
        save    KEPT_FOR_C, lr
#if HAS_REAL_UNIT
        vpush   {d8-d15}
        .cfi_adjust_cfa_offset 8 * REAL_BYTES
#endif
        ldr     machine, =clean_machine
        ldm     machine, {HEAP, HEAP_LIMIT, EXTRA, lr}
        push    {EXTRA, lr}                     @ where the stack walk goes on, past C's frames
        .cfi_adjust_cfa_offset 2 * WORD
#ifndef RESERVE_R9
        ldr     BLACK_HOLE, =BLACK_HOLE_CODE
#endif
        ldr     CONS, =CONS_LABEL + CONS_WORD_OFFSET
        blx     r2
entry clean_return_to_c
        pop     {EXTRA, lr}
        .cfi_adjust_cfa_offset -2 * WORD
        ldr     machine, =clean_machine
        stm     machine, {HEAP, HEAP_LIMIT, EXTRA, lr}
#if HAS_REAL_UNIT
        vpop    {d8-d15}
        .cfi_adjust_cfa_offset -8 * REAL_BYTES
#endif
        pop     {KEPT_FOR_C, pc}
end_routine clean_enter

/* See CALLBACK. */
routine clean_callback
        pushed  r0, r1, r2, r3
        mov     r2, r0
        mov     r0, sp
#ifdef __ARM_PCS_VFP
        vpush   {d0-d7}
        .cfi_adjust_cfa_offset 8 * REAL_BYTES
#endif
        mov     r1, sp
        save    r4, lr
#ifdef LIBRARY
        bl      clean_pass_gate
#else
        bl      clean_enter
#endif
        restore r4, lr
#ifdef __ARM_PCS_VFP
        vpop    {d0-d7}
        .cfi_adjust_cfa_offset -8 * REAL_BYTES
#endif
        restore r0, r1, r2, r3
        bx      lr
end_routine clean_callback

/* Tells a library's gate whether C may call Clean. Changes SCRATCH and lr. */
.macro accept_callback truth
#ifdef LIBRARY
        ldr     SCRATCH, =clean_accepts_callback
        mov     lr, #\truth
        str     lr, [SCRATCH]
#endif
.endm

/* A library's Clean cannot go on after a call from C has failed. Changes SCRATCH and the flags. */
.macro abandon_after_failure
#ifdef LIBRARY
        ldr     SCRATCH, =clean_has_failed
        ldrb    SCRATCH, [SCRATCH]
        cmp     SCRATCH, #0
        it      ne
        bne.w   clean_abandon_call
#endif
.endm

/* See CALL_C and CALL_RUNTIME. They push nothing, since C's stack arguments are in place. */
.macro call_from_clean name, may_call_back
routine \name
        ldr     machine, =clean_machine
        stm     machine, {HEAP, HEAP_LIMIT, EXTRA, lr}
        mov     HEAP_LIMIT, lr                  @ for unwinding: C that never returns takes low registers unsaved
        .cfi_register lr, HEAP_LIMIT
        accept_callback \may_call_back
        blx     r4
        accept_callback 0
        .if \may_call_back
        abandon_after_failure
        .endif
        ldm     machine, {HEAP, HEAP_LIMIT, EXTRA, lr}
        .cfi_restore lr
        bx      lr
end_routine \name
.endm

call_from_clean clean_call_c, 1
call_from_clean clean_call_runtime, 0

/* void clean_switch_stack(void (*program)(void), Word *top), for C. It does not return. */
routine clean_switch_stack
        .cfi_undefined lr                       @ ends a backtrace
        mov     sp, r1
        blx     r0
end_routine clean_switch_stack
