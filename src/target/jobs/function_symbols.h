/* Finds the job function in one ELF file, by its symbols and debug information. */
#ifndef TARGET_JOBS_FUNCTION_SYMBOLS_H
#define TARGET_JOBS_FUNCTION_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* A thread has few hardware breakpoints, and the dynamic linker and the return take one each. */
#define MAX_FUNCTION_ENTRIES 2

/* Offsets in a file, or addresses in a process. */
struct function_places {
    uint64_t entries[MAX_FUNCTION_ENTRIES];
    size_t count;
    /* What the dynamic linker calls whenever it has loaded or unloaded a library, or 0. */
    uint64_t loader_hook;
};

/*
 * `name` is the linker's, or a C++ name with or without its parameters. A file that is not ELF has
 * nothing. Fails where the function is there but some of its calls would go unseen: it is inlined,
 * it is chosen at load time, or too many have its name.
 */
bool find_function_symbols(const char *path, const char *name, struct function_places *offsets,
                           struct rtfit_error *error);

/* It is an ELF file with no symbols but those that it exports. */
bool file_is_stripped(const char *path);

#endif
