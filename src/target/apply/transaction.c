#include "target/apply/transaction.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "target/apply/action.h"
#include "target/apply/state.h"
#include "target/apply/undo.h"
#include "target/enforcer/enforcer.h"
#include "target/interrupt.h"

static bool check_nothing_is_applied(const struct journal *earlier, struct rtfit_error *error)
{
    if (earlier->phase == PHASE_NONE || journal_is_of_earlier_boot(earlier))
        return true;
    return FAIL(error, "%s %s; undo that first with 'rtfit apply --restore'", earlier->plan.text,
                earlier->phase == PHASE_IN_FORCE ? "is applied already"
                                                 : "was left partly applied");
}

static bool make_way(const struct apply_request *request, struct change *change,
                     struct rtfit_error *error)
{
    struct journal earlier;
    bool ok =
        journal_load(request->state, &earlier, error) && check_nothing_is_applied(&earlier, error);

    change_release(&earlier.change);
    if (request->dry_run)
        return ok || word_list_add(&change->obstacles, error, "%s", error->message);
    return ok && (earlier.phase == PHASE_NONE || undo_saved(request->state, error));
}

static bool check_not_interrupted(struct rtfit_error *error)
{
    return interrupt_signal() == 0 || FAIL(error, "interrupted");
}

/* `taken` counts the steps that may have had an effect. */
static bool take_steps(const struct apply_request *request, struct journal *journal, size_t *taken,
                       struct rtfit_error *error)
{
    while (*taken < journal->change.steps.count) {
        const struct apply_step *step = &journal->change.steps.items[*taken];
        bool untouched = false;

        if (!check_not_interrupted(error) ||
            !journal_save(request->state, journal, *taken + 1, error))
            return false;
        bool ok = step->perform ? step->perform(step, request, error)
                                : action_perform(&step->action, &untouched, error);

        *taken += ok || !untouched;
        if (!ok)
            return FAIL_AT(error, "%s", step->enforcer);
    }
    return true;
}

static bool confirm(struct change *change, struct rtfit_error *error)
{
    limits_read_back(change);
    for (size_t i = 0; i < change->limits.count; i++) {
        const struct enforced_limit *limit = &change->limits.items[i];

        if (limit->state == LIMIT_LOST)
            return FAIL(error, "%s: the limit on the %s of %s did not take: %s", limit->enforcer,
                        limit->traffic, limit->subject, limit->remark);
    }
    return true;
}

static bool commit(const struct apply_request *request, struct journal *journal,
                   struct rtfit_error *error)
{
    struct rtfit_error undo_error;
    size_t taken = 0;

    journal->phase = PHASE_APPLYING;
    if (take_steps(request, journal, &taken, error) && confirm(&journal->change, error) &&
        check_not_interrupted(error)) {
        journal->phase = PHASE_IN_FORCE;
        if (journal_save(request->state, journal, taken, error))
            return true;
    }
    while (journal->change.steps.count > taken)
        step_release(&journal->change.steps.items[--journal->change.steps.count]);
    if (undo_steps(request->state, journal, &undo_error))
        error_append(error, "; all is as it was before");
    else
        error_append(error, "; then %s", undo_error.message);
    return false;
}

static void describe(const struct apply_request *request, struct journal *journal)
{
    if (!realpath(request->plan->file, journal->plan.text))
        text_copy(journal->plan.text, sizeof(journal->plan.text), request->plan->file);
    text_copy(journal->root.text, sizeof(journal->root.text), request->root);
    journal_read_boot(request->root, journal->boot, sizeof(journal->boot));
    journal->plan_digest = plan_digest(request->plan);
    journal->programs_only = request->programs.count > 0;
}

bool apply_plan(const struct apply_request *request, struct apply_result *result,
                struct rtfit_error *error)
{
    struct change *change = &result->journal.change;
    struct stand_by stand_by;
    int lock;

    *result = (struct apply_result){request->dry_run ? APPLY_DRY_RUN : APPLY_IN_FORCE};
    describe(request, &result->journal);
    if (!enforcers_check_plan(request, change, error))
        return false;
    if (request->dry_run)
        return make_way(request, change, error) && enforcers_prepare(request, change, error);
    if (!state_lock(request->state, &lock, error))
        return false;
    bool ok = make_way(request, change, error) && enforcers_prepare(request, change, error) &&
              interrupts_catch(error) && stand_by_begin(request->state, &stand_by, error);

    if (ok) {
        ok = commit(request, &result->journal, error);
        stand_by_dismiss(&stand_by);
    }
    close(lock);
    return ok;
}

bool apply_restore(const char *state, bool dry_run, struct apply_result *result,
                   struct rtfit_error *error)
{
    struct stand_by stand_by;
    int lock;

    *result = (struct apply_result){APPLY_NOTHING};
    if (access(state, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!dry_run && !state_lock(state, &lock, error))
        return false;
    bool ok = journal_load(state, &result->journal, error);

    if (ok && result->journal.phase != PHASE_NONE) {
        result->state = dry_run ? APPLY_DRY_RUN : APPLY_RESTORED;
        undo_drop_what_a_restart_undid(&result->journal);
        result->journal.change.limits.count = 0;
        result->journal.phase = PHASE_RESTORING;
    }
    if (dry_run)
        return ok;
    /* An interrupt is caught, and then passed over: half a restore is of no use. */
    if (ok && result->state == APPLY_RESTORED) {
        ok = interrupts_catch(error) && stand_by_begin(state, &stand_by, error);
        if (ok) {
            ok = undo_saved(state, error);
            stand_by_dismiss(&stand_by);
        }
    }
    close(lock);
    return ok;
}
