/* Shared libraries loaded at run time, so that rtfit also runs where they are absent. */
#ifndef TARGET_PROBE_LIBRARY_H
#define TARGET_PROBE_LIBRARY_H

#include <stddef.h>

#include "base/error.h"

struct library_function {
    const char *name;
    /* The address of the function pointer to fill. */
    void *pointer;
};

/* Fills the pointer, with NULL where the library, which may be RTLD_DEFAULT, lacks the name. */
bool library_find(void *library, const char *name, void *pointer);

/* Loads the library for good, and finds every function. */
bool library_load(const char *path, const struct library_function *functions, size_t count,
                  struct rtfit_error *error);

#endif
