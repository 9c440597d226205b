/* The failures that generated code and the routines jump to. */
#include "macros.h"

message .req HEAP

/* The failed function counts as the caller, with its pc in SCRATCH. Its own return address may be in any register. */
.macro failure_routine name
routine \name
        .cfi_return_column pc
        .cfi_register pc, SCRATCH
.endm

/* Fails with `message`, or with no more said if that is null. */
failure_routine clean_stop
        save    VALUES, SCRATCH, lr
        .cfi_offset pc, -2 * WORD
        align_stack r0
        movs    r0, message
        cbz     message, 1f
        bl      clean_fail
1:      movs    r0, #1
        bl      clean_exit
end_routine clean_stop

/* See INDEX_ERROR. */
.macro failure name, text
failure_routine \name
        adr     message, 1f
        b       clean_stop
        .balign WORD
1:      .asciz  "\text"
        .balign 2
end_routine \name
.endm

        failure clean_index_error, "index out of range"
        failure clean_division_error, "division by zero"
        failure clean_negative_size, "negative array size"

failure_routine clean_halt
        movs    message, #0
        b       clean_stop
end_routine clean_halt

/* A failure that is called, or jumped to by a routine that has pushed nothing. */
.macro called_failure name, failure
routine \name
        mov     SCRATCH, lr
        b       \failure
end_routine \name
.endm

        called_failure clean_bad_index, clean_index_error
        called_failure clean_size_error, clean_negative_size
