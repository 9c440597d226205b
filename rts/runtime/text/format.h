/* The runtime's messages, without the C library's printf. */
#pragma once

#include "node.h"

#include <stdarg.h>

typedef void Sink(const char *bytes, Word count);

/* As vprintf, for %s, %.*s, %u, %d and %x alone. */
void clean_format(Sink *sink, const char *format, va_list arguments);
