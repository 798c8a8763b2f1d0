/* Finds the shared objects that rtfit loads into other programs. */
#ifndef TARGET_HELPER_PATH_H
#define TARGET_HELPER_PATH_H

#include <limits.h>

#include "base/error.h"

/* The absolute path of `name` in lib/rtfit, beside the executable (a build) or above it. */
bool helper_path(const char *name, char path[PATH_MAX], struct rtfit_error *error);

#endif
