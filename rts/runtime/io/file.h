/* A Clean File is two words: a handle on top, and under it the position of a shared file, or UNSHARED. */
#pragma once

#include "platform/platform.h"
#include "platform/stream.h"

/* One of these three, or the address of a File. */
typedef intptr_t Handle;
enum { NOT_OPEN = -1, STANDARD_ERROR = 0, CONSOLE = 1 };

enum { UNSHARED = -1 };

typedef struct File {
    Stream *stream;
    Mode mode;
    bool reads, is_shared, has_identity;
    FileIdentity identity;
    struct File *next;
    bool (*close)(struct File *); /* a pointer, so that a program which opens no file links no code for that */
    char name[];
} File;

INLINE bool is_file(Handle file) { return (Word)(file - NOT_OPEN) > CONSOLE - NOT_OPEN; }
INLINE File *file_of(Handle file) { return (File *)file; }

INLINE bool holds_binary_data(Handle file) { return is_file(file) && file_of(file)->mode >= READ_DATA; }

/* For a library that starts afresh. */
OPTIONAL void clean_close_all_files(void);

/* Fails with "cannot ACTION NAME". */
_Noreturn void clean_misuse_file(const char *action, Handle file) __attribute__((cold));

/* These fail unless the file is open in that direction. */

INLINE Stream *input_of(Handle file)
{
    if (file == CONSOLE)
        return STANDARD_INPUT;
    if (!is_file(file) || !file_of(file)->reads)
        clean_misuse_file("read from", file);
    return file_of(file)->stream;
}

INLINE Stream *output_of(Handle file)
{
    if (file == CONSOLE)
        return STANDARD_OUTPUT;
    if (file == STANDARD_ERROR)
        return STANDARD_ERRORS;
    if (!is_file(file) || file_of(file)->reads)
        clean_misuse_file("write to", file);
    return file_of(file)->stream;
}

/* These bytes of a string. Fails unless it has them. */
char *clean_substring(Text *text, Word start, Word count);
