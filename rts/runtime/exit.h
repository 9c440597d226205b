/* The ways in which a program ends. */
#pragma once

#include "node.h"
#include "platform/stream.h"

/* The status with which the program will exit, unless that is 0. */
extern int return_code;

void clean_put_error(const char *bytes, Word count);

/* Writes to standard error in the manner of clean_format. */
void clean_report(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Flushes the output, reports, and exits as a failure. */
_Noreturn void clean_fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Flushes the output and exits, with the program's return code if it set one. */
_Noreturn void clean_exit(int status);

/* Standard output has just refused a write. */
INLINE _Noreturn void clean_output_failed(void)
{
    clean_fail("cannot write to standard output: %s", clean_stream_error());
}

enum { SUCCESS, FAILURE };
