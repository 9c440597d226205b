/* Opening, closing and positioning files. A file is open once at most, but shared readers may be many. */
#include "file.h"
#include "exit.h"

#include <stdlib.h>
#include <string.h>

/* One whose opening or reopening has stopped with a failure is among them, without a stream. */
static File *open_files;

static bool reads(Mode mode) { return mode == READ_TEXT || mode == READ_DATA; }

void clean_misuse_file(const char *action, Handle file)
{
    const char *name = file == NOT_OPEN ? "a file that failed to open" : file == CONSOLE ? "stdio" : "stderr";
    clean_fail("cannot %s %s", action, is_file(file) ? file_of(file)->name : name);
}

char *clean_substring(Text *text, Word start, Word count)
{
    if (start > text->length || count > text->length - start)
        clean_fail("index out of range: %d bytes at %d in a string of %u", (int)count, (int)start, text->length);
    return text->bytes + start;
}

static bool open_stream(File *file, Word mode)
{
    if (mode >= MODES)
        clean_fail("cannot open %s in mode %d, which does not exist", file->name, (int)mode);
    file->mode = mode;
    file->reads = reads(mode);
    file->stream = clean_stream_open(file->name, mode);
    if (file->stream && (mode == APPEND_TEXT || mode == APPEND_DATA))
        clean_stream_seek(file->stream, 0, FROM_END);
    return file->stream;
}

static bool close_stream(File *file)
{
    Stream *stream = file->stream;
    if (!stream)
        return false;
    file->stream = NULL;
    bool failed = clean_stream_failed(stream);
    return clean_stream_close(stream) && !failed;
}

static bool close_file(File *file)
{
    File **link = &open_files;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    bool closed = close_stream(file);
    free(file);
    return closed;
}

void clean_close_all_files(void)
{
    while (open_files)
        open_files->close(open_files);
}

static File *find_open(const char *name)
{
    FileIdentity identity;
    if (clean_platform_identify(name, &identity))
        for (File *file = open_files; file; file = file->next)
            if (file->has_identity && file->identity.device == identity.device
                && file->identity.number == identity.number)
                return file;
    return NULL;
}

Handle clean_open_file(const Text *name, Word mode, int is_shared)
{
    File *file = calloc(1, sizeof *file + name->length + 1);
    if (!file)
        return NOT_OPEN;
    memcpy(file->name, name->bytes, name->length);
    file->close = close_file;
    file->next = open_files;
    open_files = file;
    bool is_name = strlen(file->name) == name->length;
    File *same = is_name ? find_open(file->name) : NULL;
    if (is_shared && !reads(mode))
        clean_misuse_file("share, other than for reading,", (Handle)file);
    if (same && !(is_shared && same->is_shared && same->mode == mode))
        clean_misuse_file("open a second time", (Handle)file);
    if (same) { /* what it has read ahead may be out of date */
        clean_stream_flush(same->stream);
        clean_stream_seek(same->stream, 0, FROM_START);
    }
    if (same || !is_name || !open_stream(file, mode)) {
        close_file(file);
        return same ? (Handle)same : NOT_OPEN;
    }
    file->is_shared = is_shared;
    file->has_identity = clean_platform_identify(file->name, &file->identity);
    return (Handle)file;
}

int clean_file_failed(Handle file)
{
    if (file == NOT_OPEN || file == STANDARD_ERROR)
        return file == NOT_OPEN || clean_stream_failed(STANDARD_ERRORS);
    return clean_stream_failed(file == CONSOLE ? STANDARD_INPUT : file_of(file)->stream);
}

int clean_close_file(Handle file)
{
    return is_file(file) ? file_of(file)->close(file_of(file)) : !clean_file_failed(file);
}

int clean_reopen_file(Handle handle, Word mode)
{
    if (!is_file(handle))
        return handle == CONSOLE || (handle == STANDARD_ERROR && !reads(mode));
    File *file = file_of(handle);
    bool closed = close_stream(file);
    if (!open_stream(file, mode))
        clean_fail("cannot reopen %s: %s", file->name, clean_stream_error());
    return closed;
}

int clean_flush_file(Handle file)
{
    if (file == CONSOLE && !clean_stream_flush(STANDARD_OUTPUT))
        clean_output_failed();
    if (file == STANDARD_ERROR)
        return clean_stream_flush(STANDARD_ERRORS);
    return is_file(file) ? clean_stream_flush(file_of(file)->stream) : file != NOT_OPEN;
}

static Stream *seekable_stream(Handle file)
{
    if (!is_file(file))
        clean_misuse_file("seek in", file);
    return file_of(file)->stream;
}

int clean_file_position(Handle file)
{
    int position = clean_stream_position(seekable_stream(file));
    if (position < 0)
        clean_misuse_file("give as an Int the position in", file);
    return position;
}

int clean_seek_file(Handle file, int offset, Word origin)
{
    if (origin >= ORIGINS)
        clean_misuse_file("seek, in a mode that does not exist, in", file);
    return clean_stream_seek(seekable_stream(file), offset, origin);
}

/* Gives the position that the shared File starts with. */
int clean_share_file(Handle file)
{
    if (!is_file(file))
        return UNSHARED;
    file_of(file)->is_shared = true;
    return clean_file_position(file);
}

/* Moves the stream to where one of its readers is. */
void clean_resume_file(Handle file, int position)
{
    if (position != UNSHARED && file != NOT_OPEN && position != clean_file_position(file))
        if (!clean_seek_file(file, position, FROM_START))
            clean_misuse_file("seek in", file);
}
