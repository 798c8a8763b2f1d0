/* Paths that one file gives for another, which are relative to the file that gives them. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <limits.h>

#include "base/error.h"

struct path {
    char text[PATH_MAX];
};

/* What opens `given`, a path that was read in `file`. With "." it is the file's folder. */
bool path_read_in(const char *file, const char *given, struct path *path,
                  struct rtfit_error *error);

/* The reverse: what to write in `file`, whose folder exists, for `target`, which exists. */
bool path_to_write_in(const char *file, const char *target, struct path *path,
                      struct rtfit_error *error);

#endif
