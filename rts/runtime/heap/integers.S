/* The static boxes of small Ints. */
#include "asm/macros.h"
#include "boxes.h"

        .section .rodata.small_integers, "a", %progbits
        .balign WORD
        .global small_integers
        .type   small_integers, %object
small_integers:
        .rept SMALL_INTEGERS
        .word   CONS_LABEL + CONS_WORD_OFFSET + CORE_INT
        .word   (. - small_integers) >> BOX_SHIFT
        .endr
        .size   small_integers, . - small_integers
