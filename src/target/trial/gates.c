#include "target/trial/gates.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "target/apply/state.h"
#include "target/temporary_folder.h"

static bool make_gate(struct trial_gates *gates, const struct plan *plan, struct trial_gate *gate,
                      struct rtfit_error *error)
{
    struct gate_state state;
    bool ok = gate_state_of_plan(plan, gate->accelerator, &state, error) &&
              (*gates->folder ||
               temporary_folder_make("gates", gates->folder, sizeof(gates->folder), error)) &&
              gate_path_of_plan(plan, gate->accelerator, gates->folder, &gate->path, error) &&
              gate_put(gate->path.text, &state, error);

    free(state.charges.items);
    return ok;
}

static bool read_counts(const struct trial_gate *gate, enum gate_api *api,
                        struct gate_counts *counts, struct rtfit_error *error)
{
    struct gate_state state = {0};
    bool ok = gate_read(gate->path.text, &state, error);

    *api = state.api;
    *counts = state.counts;
    free(state.charges.items);
    return ok;
}

static bool open_gate(struct trial_gates *gates, const char *state_folder,
                      const struct plan_accelerator *accelerator, struct cast *cast,
                      const struct trial_outcome *outcome, struct rtfit_error *error)
{
    enum gate_api api;

    if (!ARRAY_PUSH(&gates->all, (struct trial_gate){accelerator}, error))
        return false;
    struct trial_gate *gate = &gates->all.items[gates->all.count - 1];
    bool ok = (outcome->budgets == BUDGETS_APPLIED
                   ? gate_path_of_plan(outcome->plan, accelerator, state_folder, &gate->path, error)
                   : make_gate(gates, outcome->plan, gate, error)) &&
              read_counts(gate, &api, &gate->before, error);

    for (size_t i = 0; ok && i < outcome->plan->tasks.count; i++) {
        struct member *member = &cast->members.items[i];

        if (member->task->accelerator && strcmp(member->task->accelerator, accelerator->name) == 0)
            ok = gate_environment(gate->path.text, NULL, &member->environment, error);
    }
    return ok;
}

bool trial_gates_open(struct trial_gates *gates, const struct trial_options *options,
                      struct cast *cast, struct trial_outcome *outcome, struct rtfit_error *error)
{
    const struct plan *plan = outcome->plan;
    bool ok = true;

    for (size_t i = 0; ok && i < plan->accelerators.count; i++) {
        const struct plan_accelerator *accelerator = &plan->accelerators.items[i];
        struct accelerator_outcome row = {accelerator, outcome->budgets == BUDGETS_APPLIED,
                                          NOT_RECORDED, NOT_RECORDED, NOT_RECORDED};

        if (outcome->budgets != BUDGETS_NONE && accelerator_is_gated(accelerator)) {
            row.is_limited = true;
            ok = open_gate(gates,
                           options->state_folder ? options->state_folder : DEFAULT_STATE_FOLDER,
                           accelerator, cast, outcome, error);
        }
        if (outcome->budgets != BUDGETS_NONE && !row.is_limited)
            log_warning("the QoS limit of %s is not in force, since only 'rtfit apply' sets it",
                        accelerator->name);
        ok = ok && ARRAY_PUSH(&outcome->accelerators, row, error);
    }
    return ok;
}

bool trial_gates_read(const struct trial_gates *gates, struct trial_outcome *outcome,
                      struct rtfit_error *error)
{
    for (size_t i = 0; i < gates->all.count; i++) {
        const struct trial_gate *gate = &gates->all.items[i];
        struct accelerator_outcome *row =
            &outcome->accelerators.items[gate->accelerator - outcome->plan->accelerators.items];
        struct gate_counts counts;
        enum gate_api api;

        if (!read_counts(gate, &api, &counts, error))
            return false;
        counts = gate_counts_since(&counts, &gate->before);
        gate_warn_of_counts(api, &counts);
        row->is_limited = counts.commands > 0 && counts.escaped_commands == 0;
        row->commands = counts.commands;
        row->delayed_commands = counts.delayed_commands;
        row->charged_bytes = counts.charged_bytes;
    }
    return true;
}

void trial_gates_close(struct trial_gates *gates)
{
    struct rtfit_error ignored;

    for (size_t i = 0; *gates->folder && i < gates->all.count; i++)
        gate_remove(gates->all.items[i].path.text, &ignored);
    if (*gates->folder)
        rmdir(gates->folder);
    free(gates->all.items);
    *gates = (struct trial_gates){0};
}
