/* The C side of looking_ahead.icl. */
#include <stdio.h>

int next_character(void) { return getchar(); }
