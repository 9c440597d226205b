/* What src/corrections.rs has libraries call in place of Linux's C functions.
 *
 * A `ccall` of `stat` or `readdir` gets the function with 32-bit fields, which fails as soon as a size, an inode, a
 * date or a position in a folder does not fit. These call the wide one, and give the layout that the libraries read. */
#ifndef _TIME_BITS
#define _TIME_BITS 64
#endif

#include "node.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int32_t seconds, nanoseconds;
} NarrowTime;

typedef struct {
    uint64_t device;
    uint32_t unused_1, inode, mode, links, user, group;
    uint64_t special_device;
    uint32_t unused_2, size, block_size, blocks;
    NarrowTime accessed, modified, changed;
    uint32_t unused_3[2];
} NarrowStat;

_Static_assert(sizeof(NarrowStat) == 88, "the libraries make room for this much");

/* A date that an Int cannot hold becomes the nearest one that it can. */
static NarrowTime narrow_time(struct timespec time)
{
    int64_t seconds = time.tv_sec;
    return (NarrowTime){seconds > INT32_MAX ? INT32_MAX : seconds < INT32_MIN ? INT32_MIN : seconds, time.tv_nsec};
}

/* Sizes and inodes keep their low words. */
int clean_stat(const char *path, char *result)
{
    struct stat wide;
    if (stat(path, &wide))
        return -1;
    NarrowStat narrow = {
        .device = wide.st_dev,
        .inode = wide.st_ino,
        .mode = wide.st_mode,
        .links = wide.st_nlink,
        .user = wide.st_uid,
        .group = wide.st_gid,
        .special_device = wide.st_rdev,
        .size = wide.st_size,
        .block_size = wide.st_blksize,
        .blocks = wide.st_blocks,
        .accessed = narrow_time(wide.st_atim),
        .modified = narrow_time(wide.st_mtim),
        .changed = narrow_time(wide.st_ctim),
    };
    memcpy(result, &narrow, sizeof narrow);
    return 0;
}

/* The entry's length, type and name are where the narrow layout has them. The two words before those mean nothing. */
char *clean_readdir(DIR *folder)
{
    enum { NARROW_NAME_OFFSET = 11 };
    char *entry = (char *)readdir(folder);
    return entry ? entry + offsetof(struct dirent, d_name) - NARROW_NAME_OFFSET : NULL;
}

/* Platform's buffer is a quarter of the PATH_MAX that `realpath` may fill. */
char *clean_realpath(const char *path, Text *result)
{
    char full[PATH_MAX];
    if (!realpath(path, full))
        return NULL;
    if (strlen(full) < result->length)
        return strcpy(result->bytes, full);
    errno = ENAMETOOLONG;
    return NULL;
}

/* Many options are refused unless the other three arguments are 0. */
int clean_prctl(int option, unsigned long argument) { return prctl(option, argument, 0UL, 0UL, 0UL); }

/* One `sendfile` copies less than 2 GB, after which a move would delete the original. A new file gets the original's
 * permissions, and an old one loses what it had past the copy. */
int clean_copy_file(int to, int from)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    struct stat original, target;
    if (fstat(from, &original) || fstat(to, &target))
        return -1;
    /* Not every file system has permissions. */
    if (S_ISREG(target.st_mode) && !target.st_size)
        fchmod(to, original.st_mode & ACCESSPERMS);
    off_t copied = 0;
    while (copied < original.st_size) {
        off_t left = original.st_size - copied;
        ssize_t sent = sendfile(to, from, NULL, left < MOST_AT_ONCE ? left : MOST_AT_ONCE);
        if (!sent)
            break;
        if (sent < 0 && errno != EINTR)
            return -1;
        copied += sent < 0 ? 0 : sent;
    }
    return target.st_size > copied ? ftruncate(to, copied) : 0;
}
