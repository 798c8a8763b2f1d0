/* Names for code addresses, from the symbols and debug information of files on this machine. */
#ifndef TARGET_TRACE_SYMBOLS_H
#define TARGET_TRACE_SYMBOLS_H

#include <stdint.h>
#include <stdio.h>

#include "base/array.h"

/* Zero is empty. */
struct symbols {
    ARRAY_OF(struct symbol_file) files;
};

/* Sets *file to the number by which the object at `path` is known. It need not be readable. */
bool symbols_add_file(struct symbols *symbols, const char *path, size_t *file,
                      struct rtfit_error *error);

/*
 * Prints the frames of the call that returns to `address`, as the file numbers it: a line for each
 * inlined function and one for the function that holds them.
 */
void symbols_print(struct symbols *symbols, size_t file, uint64_t address, FILE *out);

void symbols_free(struct symbols *symbols);

#endif
