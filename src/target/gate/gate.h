/*
 * A launch gate, from outside (docs/accelerators.md): a file with one accelerator's token bucket,
 * which every thread and process that is started with gate_environment() maps and draws on.
 */
#ifndef TARGET_GATE_GATE_H
#define TARGET_GATE_GATE_H

#include "bandwidth/accelerator.h"
#include "bandwidth/charges.h"
#include "base/word_list.h"

/* The values are stored. */
enum gate_api {
    GATE_CUDA = 1,
    GATE_OPENCL = 2,
};

struct gate_counts {
    /* The processes that gave it a command. */
    uint64_t processes;
    uint64_t commands;
    /* Those of the commands that no recording had, and that took the conservative charge. */
    uint64_t unrecorded_commands;
    uint64_t delayed_commands;
    /* Commands that ran without passing it. */
    uint64_t escaped_commands;
    uint64_t charged_bytes;
    uint64_t largest_charge_bytes;
    uint64_t waited_ns;
};

struct gate_state {
    enum gate_api api;
    struct gate_setting setting;
    /* The caller frees their items. */
    struct charges charges;
    /* Since it was made. */
    struct gate_counts counts;
};

/* "cuda" or "opencl". */
const char *gate_api_name(enum gate_api api);

/* Fails where gate_put would for these values, and touches nothing. */
bool gate_check(const struct gate_state *state, struct rtfit_error *error);

/*
 * Makes the gate, whole or not at all, or changes the one that is there, for the programs that use
 * it too. It refuses a file that is no gate, and ignores `counts`. Whoever is gated must be able to
 * write the file, which has the mode 0666 less the umask.
 */
bool gate_put(const char *path, const struct gate_state *state, struct rtfit_error *error);
/* Where there is no such file, the error's system_error is ENOENT. */
bool gate_read(const char *path, struct gate_state *state, struct rtfit_error *error);
/* Programs that use it run on with no limit. It succeeds where there is no such file. */
bool gate_remove(const char *path, struct rtfit_error *error);

/*
 * Adds the "NAME=VALUE" that put a program behind the gate, which must exist. `hooks` are variables
 * that preload the hooks already, such as a tracer's, and are added too; or NULL. A running program
 * cannot be put behind a gate.
 */
bool gate_environment(const char *path, char *const *hooks, struct word_list *environment,
                      struct rtfit_error *error);

/* The counts since an earlier reading. The largest charge is that of all time. */
struct gate_counts gate_counts_since(const struct gate_counts *now,
                                     const struct gate_counts *before);
/* Warns where nothing was gated, and of commands that were not recorded or that escaped. */
void gate_warn_of_counts(enum gate_api api, const struct gate_counts *counts);

#endif
