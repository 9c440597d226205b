/* Streams on the C library's. */
#include "linux_locale.h"
#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Were standard output closed, a file would take its descriptor and get its text. A plug refuses that text. */
static void plug_standard_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

Stream *clean_stream_open(const char *name, Mode mode)
{
    static const char STDIO_MODES[READ_DATA][sizeof "r+"] = {"r", "w", "r+"};
    plug_standard_streams();
    return fopen(name, STDIO_MODES[mode < READ_DATA ? mode : mode - READ_DATA]);
}

bool clean_stream_close(Stream *stream) { return !fclose(stream); }
bool clean_stream_flush(Stream *stream) { return !fflush(stream); }
bool clean_stream_flush_files(void) { return !fflush(NULL); }

bool clean_stream_write(Stream *stream, const char *bytes, Word count)
{
    return fwrite(bytes, 1, count, stream) == count;
}

/* fseeko makes a system call even where the place is a little ahead in the buffer. */
static bool skip_input(Stream *stream, int offset, Origin origin)
{
    Bytes bytes = buffered_input(stream);
    if (bytes.start >= bytes.end || offset < 0 || origin == FROM_END)
        return false;
    int position = clean_stream_position(stream);
    Word distance = origin == FROM_START ? (Word)offset - position : (Word)offset;
    if (position < 0 || distance >= (Word)(bytes.end - bytes.start))
        return false;
    consume_input(stream, distance);
    return true;
}

bool clean_stream_seek(Stream *stream, int offset, Origin origin)
{
    _Static_assert(FROM_START == SEEK_SET && FROM_HERE == SEEK_CUR && FROM_END == SEEK_END, "origins are stdio's");
    return skip_input(stream, offset, origin) || !fseeko(stream, offset, origin);
}

int clean_stream_position(Stream *stream)
{
    off_t position = ftello(stream);
    return position > INT32_MAX ? -1 : position;
}

void clean_stream_refill(Stream *stream) { ungetc(getc(stream), stream); }

bool clean_stream_scan_real(Stream *stream, double *number)
{
    locale_t earlier = use_plain_locale();
    bool has_read = fscanf(stream, "%lg", number) == 1;
    restore_locale(earlier);
    return has_read;
}

bool clean_stream_failed(Stream *stream) { return ferror_unlocked(stream); }
const char *clean_stream_error(void) { return strerror(errno); }
void clean_platform_exit(int status) { exit(status); }
