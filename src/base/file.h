/* Whole files in memory. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stddef.h>

#include "base/error.h"

/* `bytes` is followed by a NUL that `size` does not count. The owner frees it. */
struct file_contents {
    char *bytes;
    size_t size;
};

/* Reads to the end, so pipes and /proc work too. Refuses a file of more than `limit_bytes`. */
bool file_read(const char *path, size_t limit_bytes, struct file_contents *contents,
               struct rtfit_error *error);

/* Enough to tell any format by. */
#define FILE_HEAD_BYTES 65536

/* Given the first FILE_HEAD_BYTES, or all of a smaller file, says whether to read on. */
typedef bool file_head_check(const struct file_contents *head, void *context,
                             struct rtfit_error *error);

/* file_read, which spends no memory on what `check` refuses, such as /dev/zero. */
bool file_read_checked(const char *path, size_t limit_bytes, file_head_check *check, void *context,
                       struct file_contents *contents, struct rtfit_error *error);

/* Replaces `path` in one step: after a failure or a crash it holds what it held before. */
bool file_replace(const char *path, const void *bytes, size_t size, struct rtfit_error *error);

/* Both exist, and are one file. */
bool file_is_same(const char *one, const char *other);

/* The first line of a small file such as those in /sys, or false where there is none. */
bool file_read_line(char *line, size_t line_size, const char *path_format, ...) PRINTF_LIKE(3);

#endif
