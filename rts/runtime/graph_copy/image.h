/* The code and constants of this executable, against which the addresses in a string are checked. */
#pragma once

#include "node.h"

/* Whether all these bytes are among them. */
bool clean_is_in_image(Word address, Word bytes);

/* Differs between executables, but by chance. */
Word clean_image_checksum(void);

/* Whether a word is the header of a head normal form, or of a thunk, as far as what lies at that address tells. */
bool clean_is_header(Word word);
