/* What src/corrections.rs has libraries call in place of C functions, on any platform. */
#include "node.h"

#include <fcntl.h>
#include <stddef.h>

/* Platform passes O_CREAT without the mode that goes with it. This `open` also takes files past 2 GB. */
int clean_open(const char *path, int flags)
{
    enum { READ_AND_WRITE_FOR_ALL = 0666 };
    return open(path, flags, READ_AND_WRITE_FOR_ALL);
}

/* Snappy reads the room in its output from `length`, which Platform takes to be only a result. */

/* They are weak, since a link that keeps all of the runtime need not have Snappy. */
__attribute__((weak)) int snappy_compress(const char *input, size_t size, char *output, size_t *length);
__attribute__((weak)) int snappy_uncompress(const char *input, size_t size, char *output, size_t *length);

int clean_snappy_compress(const char *input, size_t size, Text *output, size_t *length)
{
    *length = output->length;
    return snappy_compress(input, size, output->bytes, length);
}

int clean_snappy_uncompress(const char *input, size_t size, Text *output, size_t *length)
{
    *length = output->length;
    return snappy_uncompress(input, size, output->bytes, length);
}
