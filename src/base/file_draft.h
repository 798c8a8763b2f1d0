/* A file that is printed to memory first, and replaces its path only once it is whole. */
#ifndef BASE_FILE_DRAFT_H
#define BASE_FILE_DRAFT_H

#include <stdio.h>

#include "base/error.h"

struct file_draft {
    /* Print to this. */
    FILE *out;
    char *text;
    size_t size;
};

bool file_draft_begin(struct file_draft *draft, struct rtfit_error *error);
/* Saves the draft, as file_replace does. A NULL path drops it and fails with `error` as it is. */
bool file_draft_end(struct file_draft *draft, const char *path, struct rtfit_error *error);

#endif
