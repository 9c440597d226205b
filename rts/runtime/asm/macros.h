/* What every assembly file starts with. codegen-thumb2's abi module states the convention that routines follow. */
#include "abi.h"
#include "platform/tuning.h"

        .syntax unified
        .thumb
        .cfi_sections .debug_frame
#ifdef __linux__
        .section .note.GNU-stack, "", %progbits
#endif

/* Whether Clean code keeps Reals in VFP registers, which takes double precision. */
#define HAS_REAL_UNIT (__ARM_FP & 8)

/* A register-saving routine pushes VALUES and lr. */
#define SAVED_WORDS (VALUE_COUNT + 1)

/* The core registers that C expects to be kept, and that we use. With RESERVE_R9, no instruction names r9. */
#ifdef RESERVE_R9
#define KEPT_FOR_C r4, r5, r6, r7, r8, r10, r11
#else
#define KEPT_FOR_C r4, r5, r6, r7, r8, r9, r10, r11
#endif

/* Shifts the evaluated bit of a header into the N flag, and the Thumb bit next to it. */
#define EVALUATED_TO_SIGN (31 - EVALUATED_BIT)

#define UNBOXED_SHIFT 8
#if UNBOXED_FACTOR != 1 << UNBOXED_SHIFT
#error "a thunk's arity word has its number of fields in the low byte"
#endif

/* A further global name within a routine. */
.macro entry name
        .global \name
        .type \name, %function
        .thumb_func
\name:
.endm

/* Starts a section for one routine, which the linker drops unless it is used. */
.macro section_for name
        .section .text.\name, "ax", %progbits
        .balign WORD
        /* Directly after a call that may collect: the frame that waits there. `pointers` has a bit for each slot. */
        .macro frame words, return_slot, pointers
                frame_in \name, (\words), (\return_slot), (\pointers)
        .endm
.endm

.macro routine name
        section_for \name
        entry \name
        .cfi_startproc
.endm

.macro end_routine name
        .cfi_endproc
        .ltorg
        .size \name, . - \name
        .purgem frame
.endm

/* For unwinding: the routine now has so many words on the stack, of which the first pushed is the return address. */
.macro stacked words
        .cfi_def_cfa_offset (\words) * WORD
        .if \words
        .cfi_offset lr, -WORD
        .else
        .cfi_restore lr
        .endif
.endm

/* For unwinding: these registers, in ascending order and without ranges, have just been pushed. */
.macro pushed registers:vararg
        .irp register, \registers
        .cfi_adjust_cfa_offset WORD
        .endr
        .set .Lslot, 0
        .irp register, \registers
        .cfi_rel_offset \register, .Lslot * WORD
        .set .Lslot, .Lslot + 1
        .endr
.endm

/* `push` and `pop`, for registers that the caller expects back. */
.macro save registers:vararg
        push    {\registers}
        pushed  \registers
.endm

.macro restore registers:vararg
        pop     {\registers}
        .irp register, \registers
        .cfi_adjust_cfa_offset -WORD
        .cfi_restore \register
        .endr
.endm

/* Appends bits to a frame map. Those that do not yet fill a byte wait in .Lbits. */
.macro map_bits value, count
        .set    .Lbits, .Lbits | (\value) << .Lbit_count
        .set    .Lbit_count, .Lbit_count + (\count)
        .rept   .Lbit_count / 8
        .byte   .Lbits & 0xff
        .set    .Lbits, .Lbits >> 8
        .endr
        .set    .Lbit_count, .Lbit_count % 8
.endm

/* Appends a number below 256. */
.macro map_number value, order
        .set    .Lraised, (\value) + (1 << \order)
        .irp width, 0, 1, 2, 3, 4, 5, 6, 7, 8
        .if     .Lraised >> \width == 1
        map_bits (1 << (\width - \order)), (\width - \order + 1)
        map_bits (.Lraised - (1 << \width)), \width
        .endif
        .endr
.endm

/* A frame map with one group of one site, whose gap is 1. */
.macro frame_in routine, words, return_slot, pointers
.Lsite\@:
        .pushsection FRAME_TABLE_SECTION, "a", %progbits
.Lgroup\@:
        .set    .Lbits, 0
        .set    .Lbit_count, GROUP_BITS
        map_number 0, GAP_ORDER
        map_number \words, WORDS_ORDER
        .if     \words == 0
        map_number \return_slot, RETURN_ORDER
        .elseif \return_slot == \words - 1
        map_number 0, RETURN_ORDER
        map_bits \pointers, (\words - 1)
        .else
        .error  "a routine pushes its return address first"
        .endif
        map_bits 0, 7
        .ifndef .Lmap_padding
        .subsection 1
.Lmap_padding:
        .space  PADDING_BYTES
        .endif
        .popsection
        .pushsection FRAME_INDEX_SECTION, "ao", %progbits, \routine
        .balign WORD
        .word .Lsite\@ - 2, .Lgroup\@
        .popsection
.endm

/* The out-of-line half of a heap check, in a routine that has pushed nothing and whose first `nodes` arguments are
 * nodes. It goes on at `retry` with the argument registers as they were. */
.macro collect_and_retry nodes, retry, collector=clean_collect_to_retry
        save    lr
        bl      \collector
        frame   (SAVED_WORDS + 1), SAVED_WORDS, ((1 << \nodes) - 1)
        restore lr
        b       \retry
.endm

/* Goes to `full` unless EXTRA bytes fit in the heap. Else SCRATCH is their end, and the heap's slack is still there. */
.macro check_room full
        adds    SCRATCH, HEAP, EXTRA
        bcs     \full
        cmp     SCRATCH, HEAP_LIMIT
        bhi     \full
.endm

/* Where a routine allocates: see HEAP_PRELOAD_BYTES. */
.macro preload_heap
#if FAVOURS_SPEED
        pld     [HEAP, #HEAP_PRELOAD_BYTES]
#endif
.endm

/* Word 0 of a core node without arguments. */
.macro core_header register, offset
        subw    \register, CONS, #-(\offset)
.endm

/* Marks a node as under evaluation. May change SCRATCH. */
.macro black_hole node
#ifdef RESERVE_R9
        ldr     SCRATCH, =BLACK_HOLE_CODE
        str     SCRATCH, [\node]
#else
        str     BLACK_HOLE, [\node]
#endif
.endm

/* For a call of C. Leaves the old sp in EXTRA, and changes `through`. */
.macro align_stack through
        mov     EXTRA, sp
        .cfi_def_cfa_register EXTRA
        bic     \through, EXTRA, #7
        mov     sp, \through
.endm
