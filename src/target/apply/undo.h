/* Undoing the journal's steps. The caller holds the state folder's lock. */
#ifndef TARGET_APPLY_UNDO_H
#define TARGET_APPLY_UNDO_H

#include "target/apply/journal.h"

/* Last step first. Those that fail stay in the journal, which is removed if none does. */
bool undo_steps(const char *state, struct journal *journal, struct rtfit_error *error);
/* The same for the journal in the folder, if there is one. */
bool undo_saved(const char *state, struct rtfit_error *error);
/* Of an earlier boot's journal only the files are left to remove. */
void undo_drop_what_a_restart_undid(struct journal *journal);

/* A process that finishes the undoing if rtfit is killed while it changes things. */
struct stand_by {
    pid_t pid;
    int fd;
};

bool stand_by_begin(const char *state, struct stand_by *stand_by, struct rtfit_error *error);
void stand_by_dismiss(const struct stand_by *stand_by);

#endif
