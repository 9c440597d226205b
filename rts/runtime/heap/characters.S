/* See STATIC_CHARACTERS. Only programs that mention the table link it, and only there are Chars shared. */
#include "asm/macros.h"

        .section .rodata.static_characters, "a", %progbits
        .balign WORD
        .global static_characters
        .type   static_characters, %object
static_characters:
        .rept 256
        .word   CONS_LABEL + CONS_WORD_OFFSET + CORE_CHAR
        .word   (. - static_characters) / (2 * WORD)
        .endr
        .size   static_characters, . - static_characters
