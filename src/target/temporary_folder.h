/* A folder in TMPDIR that only its owner can enter. The caller removes it. */
#ifndef TARGET_TEMPORARY_FOLDER_H
#define TARGET_TEMPORARY_FOLDER_H

#include <stddef.h>

#include "base/error.h"

/* Its name has `purpose` in it. `path` is whole, and empty after a failure. */
bool temporary_folder_make(const char *purpose, char *path, size_t size, struct rtfit_error *error);

#endif
