/* The compacting collector. It needs no stack, and of tables only a bit for each word: set where a live *object*, that
 * is a node or an argument block, starts. The first word's bit is the highest of the first word of bits.
 *
 * mark.S *threads* each pointer that it follows, as Jonkers does: the slots that point at an object form a chain, which
 * starts at the object's first word and ends with what that word held. slide.S then gives the slots of each chain the
 * object's new address, and only after that moves anything. A word's two low bits tell what it is:
 *
 *   00  a pointer
 *   01  the header of a thunk
 *   10  the header of a head normal form
 *   11  a link: the address of the chain's next slot, plus LINK
 *
 * A block has no header, and its first word may be anything. So that word waits in the ARGUMENT_BLOCK slot of the
 * block's *owner*, the first node to reach it, and the block's chain ends with a pointer to that slot. If the word is
 * itself a pointer, it is threaded there if it points below the block, and else when the block gets it back.
 */
#pragma once

#define LINK 3

/* A word of bits stands for a chunk of the heap. */
#define CHUNK_SHIFT 7
#define CHUNK_BYTES (1 << CHUNK_SHIFT)

#ifdef __ASSEMBLER__
/* clang-format off */

/* Sets the flags by a word's low bits: `hi` is a link. Else `cs` is a head normal form, and `ne` a thunk. */
.macro classify word, temporary
        lsls    \temporary, \word, #31
.endm

/* Puts `slot` at the head of the chain of `object`. */
.macro thread slot, object, temporary
        ldr     \temporary, [\object]
        str     \temporary, [\slot]
        adds    \temporary, \slot, #LINK
        str     \temporary, [\object]
.endm

/* Takes a link to an object's first word. Gives the link to its chain's last slot, and that slot's word. */
.macro find_chain_end link, word, temporary
.Lfollow\@:
        ldr     \word, [\link, #-LINK]
        classify \word, \temporary
        bls     .Lfound\@
        mov     \link, \word
        b       .Lfollow\@
.Lfound\@:
.endm

/* clang-format on */
#else
#include "space.h"

/* What is being compacted. The bits come directly after it. */
extern Range clean_compacted;

INLINE Word bitmap_words(Range range) { return (range_bytes(range) + CHUNK_BYTES - 1) / CHUNK_BYTES; }

/* Marks and threads all that these slots lead to, and the slots themselves. */
void clean_mark_roots(Node **slots, Node **end);

/* Slides the marked objects together, and gives their end. */
Word *clean_slide(Word *start, Word *end);

/* Compacts the survivors and the area, which directly follows them, and gives the stack's size. */
Word clean_compact(void);
#endif
