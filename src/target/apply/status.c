#include "target/apply/status.h"

#include <inttypes.h>

#include "base/text.h"
#include "target/apply/state.h"
#include "target/enforcer/enforcer.h"

const char *apply_state_name(enum apply_state state)
{
    static const char *const names[] = {"nothing",     "in_force", "broken",  "busy",
                                        "interrupted", "dry_run",  "restored"};

    return names[state];
}

static void lose(struct enforced_limit *limit, const char *why)
{
    limit->state = LIMIT_LOST;
    text_copy(limit->remark, sizeof(limit->remark), why);
}

void limits_read_back(struct change *change)
{
    for (size_t i = 0; i < change->limits.count; i++) {
        struct enforced_limit *limit = &change->limits.items[i];
        struct read_back found;
        struct rtfit_error error;

        if (!enforcer_read_back(limit, &found, &error)) {
            lose(limit, error.message);
        } else if (found.setting != NOT_RECORDED && found.setting != limit->setting) {
            error_set(&error, 0, "it was set to %s, and reads back as %s", limit->setting_text,
                      found.text);
            lose(limit, error.message);
        } else if (*found.fault) {
            lose(limit, found.fault);
        } else {
            limit->state = found.setting == NOT_RECORDED ? LIMIT_UNCONFIRMED : LIMIT_CONFIRMED;
            text_copy(limit->remark, sizeof(limit->remark), found.remark);
        }
    }
}

bool apply_status(const char *state, struct apply_result *result, struct rtfit_error *error)
{
    struct journal *journal = &result->journal;
    bool was_locked = state_is_locked(state);

    result->state = APPLY_NOTHING;
    if (!journal_load(state, journal, error))
        return false;
    if (journal->phase == PHASE_NONE)
        return true;
    if (journal_is_of_earlier_boot(journal)) {
        for (size_t i = 0; i < journal->change.limits.count; i++)
            lose(&journal->change.limits.items[i], "the machine has restarted since it was set");
        result->state = APPLY_BROKEN;
    } else if (journal->phase != PHASE_IN_FORCE) {
        journal->change.limits.count = 0;
        result->state = was_locked || state_is_locked(state) ? APPLY_BUSY : APPLY_INTERRUPTED;
    } else {
        limits_read_back(&journal->change);
        result->state = change_has_lost_limit(&journal->change) ? APPLY_BROKEN : APPLY_IN_FORCE;
    }
    return true;
}

bool apply_is_in_force(const struct plan *plan, const char *state)
{
    struct apply_result result;
    struct rtfit_error ignored;
    bool in_force = apply_status(state ? state : DEFAULT_STATE_FOLDER, &result, &ignored) &&
                    result.state == APPLY_IN_FORCE && !result.journal.programs_only &&
                    !*result.journal.root.text && result.journal.plan_digest == plan_digest(plan);

    change_release(&result.journal.change);
    return in_force;
}
