/* What a program and a library share of exit.h. */
#include "exit.h"
#include "platform/stream.h"
#include "text/format.h"

int return_code;

void clean_put_error(const char *bytes, Word count) { clean_stream_write(STANDARD_ERRORS, bytes, count); }

void clean_report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    clean_format(clean_put_error, format, arguments);
    va_end(arguments);
}
