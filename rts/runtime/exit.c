#include "exit.h"
#include "platform/stream.h"
#include "text/format.h"

void clean_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    clean_stream_flush(STANDARD_OUTPUT);
    clean_report("Run time error: ");
    clean_format(clean_put_error, format, arguments);
    clean_report("\n");
    va_end(arguments);
    clean_platform_exit(FAILURE);
}

void clean_exit(int status)
{
    if (!clean_stream_flush(STANDARD_OUTPUT) || clean_stream_failed(STANDARD_OUTPUT))
        clean_output_failed();
    if (!clean_stream_flush_files())
        clean_fail("cannot write to a file that was left open: %s", clean_stream_error());
    clean_platform_exit(return_code ? return_code : status);
}
