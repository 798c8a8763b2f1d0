#include "target/trial/trial.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/shell_words.h"
#include "target/apply/status.h"
#include "target/trial/gates.h"
#include "target/trial/round.h"
#include "target/trial/tally.h"

static bool choose_budgets(const struct trial_options *options, struct cast *cast,
                           struct trial_outcome *outcome, struct rtfit_error *error)
{
    if (options->no_budgets)
        return true;
    if (apply_is_in_force(outcome->plan, options->state_folder)) {
        outcome->budgets = BUDGETS_APPLIED;
        return true;
    }
    if (options->state_folder)
        log_note(
            "%s does not have this plan in force on whole CPUs, so its programs get budgets of "
            "their own",
            options->state_folder);
    if (!cast_choose_method(cast, error))
        return false;
    outcome->budgets = cast->method == METHOD_THROTTLE ? BUDGETS_THROTTLE : BUDGETS_SIGNALS;
    return true;
}

static bool open_outcome(const struct cast *cast, struct trial_outcome *outcome,
                         struct rtfit_error *error)
{
    const struct plan *plan = outcome->plan;

    outcome->tasks = calloc(plan->tasks.count, sizeof(*outcome->tasks));
    if (!outcome->tasks)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < plan->tasks.count; i++)
        outcome->tasks[i] = task_outcome_of(&plan->tasks.items[i], cast->members.items[i].has_jobs);
    if (cast->groups.count > 0 && !cast->groups.items[0].is_best_effort)
        outcome->source = cast->groups.items[0].counter.source;
    outcome->ran_best_effort = cast->members.count > plan->tasks.count;
    return true;
}

static bool say_what_runs(const struct cast *cast, struct rtfit_error *error)
{
    for (size_t i = 0; i < cast->members.count; i++) {
        char *command = NULL;

        if (!shell_words_join(cast->members.items[i].command.items, &command, error))
            return false;
        log_note("running %s: %s", member_name(&cast->members.items[i]), command);
        free(command);
    }
    return true;
}

bool trial_run(const struct plan *plan, const struct trial_options *options,
               struct trial_outcome *outcome, struct rtfit_error *error)
{
    struct cast cast = {0};
    struct trial_gates gates = {0};

    *outcome = (struct trial_outcome){plan, .source = {EVIDENCE_NONE}};
    bool ok = cast_make(plan, options, &cast, error) && open_outcome(&cast, outcome, error) &&
              choose_budgets(options, &cast, outcome, error) &&
              trial_gates_open(&gates, options, &cast, outcome, error) &&
              say_what_runs(&cast, error);

    for (uint64_t i = 0; ok && i < options->runs; i++) {
        log_progress("run %" PRIu64 " of %" PRIu64, i + 1, options->runs);
        ok = round_run(&cast, options, outcome, error);
    }
    for (size_t i = 0; ok && i < plan->tasks.count; i++)
        ok = tally_close(&outcome->tasks[i], error);
    ok = ok && trial_gates_read(&gates, outcome, error) &&
         (outcome->budgets != BUDGETS_APPLIED || apply_is_in_force(plan, options->state_folder) ||
          FAIL(error, "the plan went out of force while it ran; see 'rtfit apply --status'"));
    trial_gates_close(&gates);
    cast_release(&cast);
    return ok;
}

void trial_outcome_release(struct trial_outcome *outcome)
{
    for (size_t i = 0; outcome->tasks && i < outcome->plan->tasks.count; i++)
        free(outcome->tasks[i].responses_ns.items);
    free(outcome->tasks);
    free(outcome->cpus.items);
    free(outcome->accelerators.items);
    *outcome = (struct trial_outcome){0};
}

uint64_t trial_deadline_misses(const struct trial_outcome *outcome)
{
    uint64_t misses = 0;

    for (size_t i = 0; i < outcome->plan->tasks.count; i++)
        misses += outcome->tasks[i].deadline_misses;
    return misses;
}
