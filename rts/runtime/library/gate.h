/* What the rest of the runtime tells a library's gate. */
#pragma once

#include "node.h"

/* `abort` prints its text and then halts, so the last text printed is the message of a halt. */
void clean_note_text(const Text *text);

/* Reports an overflow unless the caller has room for an array of this size, since no guard need lie below the stack. */
void clean_require_stack(Word bytes);
