/* The journal that a killed writer leaves beside a recording, which undoes its unfinished run. */
#ifndef RECORDING_LEFTOVER_H
#define RECORDING_LEFTOVER_H

#include "base/path.h"

bool leftover_exists(const char *path);

/* Refuses a journal that names another file, which SQLite would delete. rtfit writes none such. */
bool leftover_check(const char *path, struct rtfit_error *error);

/*
 * Undoing is writing, so a reader who may not write undoes the run in a temporary copy of both
 * files. Remove it whether or not this succeeds: a connection to it keeps working.
 */
bool leftover_copy(const char *path, struct path *copy, struct rtfit_error *error);
void leftover_remove_copy(struct path *copy);

#endif
