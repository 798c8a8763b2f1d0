/*
 * The journal (docs/apply.md): how to undo each step, saved and synced before the step is taken.
 * It exists from the first step until the last has been undone.
 */
#ifndef TARGET_APPLY_JOURNAL_H
#define TARGET_APPLY_JOURNAL_H

#include "target/apply/change.h"

#define JOURNAL_FORMAT_VERSION 1

enum journal_phase {
    /* There is no journal. */
    PHASE_NONE,
    PHASE_APPLYING,
    PHASE_IN_FORCE,
    PHASE_RESTORING,
};

/* Zero is none. Release its change. */
struct journal {
    enum journal_phase phase;
    struct path plan;
    uint64_t plan_digest;
    struct path root;
    /* The kernel's id for the boot in which it was written, or "". */
    char boot[64];
    /* The CPUs' budgets are for some programs, and not for all that runs there. */
    bool programs_only;
    struct change change;
};

struct path journal_path(const char *state);

/* The first `step_count` steps are stored. */
bool journal_save(const char *state, const struct journal *journal, size_t step_count,
                  struct rtfit_error *error);
/* Where there is no file, the phase is PHASE_NONE. */
bool journal_load(const char *state, struct journal *journal, struct rtfit_error *error);
bool journal_remove(const char *state, struct rtfit_error *error);

void journal_read_boot(const char *root, char *boot, size_t size);
/* The machine has restarted since, which undid every setting. */
bool journal_is_of_earlier_boot(const struct journal *journal);

#endif
