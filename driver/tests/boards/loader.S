/* A boot loader that starts the program at PROGRAM, and does no more for it. Its own vectors lead nowhere. */
        .syntax unified
        .thumb
        .word   0x20004000, start
        .rept 60
        .word   spin
        .endr
        .thumb_func
start:  ldr     r0, =PROGRAM
        ldr     pc, [r0, #4]
        .thumb_func
spin:   b       spin
