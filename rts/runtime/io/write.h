/* Writing. A failed write to standard output ends the program. Other streams remember it, for ferror and fclose. */
#pragma once

#include "platform/stream.h"

void clean_put_char(int character, Stream *stream);
void clean_put_bytes(const char *bytes, Word count, Stream *stream);
void clean_put_int(int number, Stream *stream);

/* Holds until the next call. */
const Text *clean_real_text(double number);
