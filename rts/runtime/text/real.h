/* Reals as decimal text. */
#pragma once

#include "node.h"

/* A double's fields. */
enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7ff, EXPONENT_BIAS = 1023 };

/* Clean writes Reals as printf does with "%.15g". */
enum { PRECISION = 15, REAL_TEXT_BYTES = sizeof "-1.23456789012345e-308" };

/* real_layout.c */

/* Writes these digits, the first of which counts ten to the power of `exponent`, and gives the text's end. */
char *clean_lay_out_real(char *text, const char digits[PRECISION], int exponent);

/* real_format.c and real_parse.c. These give null for the few numbers that need exact arithmetic, and else are exact
 * themselves. */

/* Gives the text's end. */
OPTIONAL char *clean_format_real_quickly(char text[REAL_TEXT_BYTES], double number);

/* Reads a decimal that stops before `end`, and gives the character after it. */
const char *clean_parse_real_quickly(const char *text, const char *end, double *number);
