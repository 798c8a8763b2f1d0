#include "target/apply/undo.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "target/apply/action.h"
#include "target/enforcer/enforcer.h"

static void drop_step(struct change *change, size_t index)
{
    struct apply_step *step = &change->steps.items[index];

    step_release(step);
    memmove(step, step + 1, (--change->steps.count - index) * sizeof(*step));
}

void undo_drop_what_a_restart_undid(struct journal *journal)
{
    struct change *change = &journal->change;

    if (!journal_is_of_earlier_boot(journal))
        return;
    change->limits.count = 0;
    for (size_t i = change->steps.count; i-- > 0;) {
        const char *verb = change->steps.items[i].undo.items[0];

        if (strcmp(verb, "stop-regulator") != 0 && strcmp(verb, "remove-gate") != 0)
            drop_step(change, i);
    }
}

static bool undo_step(const struct apply_step *step, const char *root, struct rtfit_error *error)
{
    bool untouched;

    return action_perform(&step->undo, &untouched, error) ||
           enforcer_is_gone(step->enforcer, root) || FAIL_AT(error, "%s", step->enforcer);
}

/* Only a limit that is still ours is a fault: another value is someone else's later change. */
static bool check_lifted(const struct change *change, struct rtfit_error *error)
{
    for (size_t i = 0; i < change->limits.count; i++) {
        const struct enforced_limit *limit = &change->limits.items[i];
        struct read_back found;

        if (limit->earlier != NOT_RECORDED && limit->earlier != limit->setting &&
            enforcer_read_back(limit, &found, error) && found.setting == limit->setting)
            return FAIL(error, "%s: the limit on the %s of %s still reads back as %s",
                        limit->enforcer, limit->traffic, limit->subject, found.text);
    }
    return true;
}

bool undo_steps(const char *state, struct journal *journal, struct rtfit_error *error)
{
    struct change *change = &journal->change;
    struct rtfit_error later;
    bool ok = true;

    /* A full disk must not stop this, and a journal that lags only repeats an undo. */
    journal->phase = PHASE_RESTORING;
    journal_save(state, journal, change->steps.count, &later);
    for (size_t i = change->steps.count; i-- > 0;) {
        if (undo_step(&change->steps.items[i], journal->root.text, ok ? error : &later))
            drop_step(change, i);
        else
            ok = false;
    }
    if (!ok)
        journal_save(state, journal, change->steps.count, &later);
    if (ok && check_lifted(change, error))
        return journal_remove(state, error);
    error_prefix(error, "not everything could be undone");
    error_append(error,
                 "; try 'rtfit apply --restore' again, or undo by hand what %s lists, and "
                 "remove it",
                 journal_path(state).text);
    return false;
}

static bool undo_saved_unless(enum journal_phase spared, const char *state, bool *undone,
                              struct rtfit_error *error)
{
    struct journal journal;
    bool ok = journal_load(state, &journal, error);

    *undone = ok && journal.phase != PHASE_NONE && journal.phase != spared;
    if (*undone) {
        undo_drop_what_a_restart_undid(&journal);
        ok = undo_steps(state, &journal, error);
    }
    change_release(&journal.change);
    return ok;
}

bool undo_saved(const char *state, struct rtfit_error *error)
{
    bool undone;

    return undo_saved_unless(PHASE_NONE, state, &undone, error);
}

/* It shares the lock, and has a session of its own, so that a kill of rtfit's group spares it. */
static _Noreturn void stand_by_main(const char *state, int fd)
{
    struct rtfit_error error;
    bool undone;
    char dismissal;

    setsid();
    prctl(PR_SET_NAME, "rt-stand-by");
    signal(SIGPIPE, SIG_IGN);
    send(fd, "", 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(fd, &dismissal, 1)) == 1)
        _exit(0);
    if (!undo_saved_unless(PHASE_IN_FORCE, state, &undone, &error))
        log_warning("'rtfit apply' was killed, and %s", error.message);
    else if (undone)
        log_warning("'rtfit apply' was killed; all is as it was before the plan");
    _exit(0);
}

bool stand_by_begin(const char *state, struct stand_by *stand_by, struct rtfit_error *error)
{
    int ends[2];
    char ready;

    /* Commands inherit rtfit's end, so the undoing waits for one that is still running. */
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return FAIL_ERRNO(error, "cannot make a socket");
    *stand_by = (struct stand_by){fork(), ends[0]};
    if (stand_by->pid == 0) {
        close(ends[0]);
        stand_by_main(state, ends[1]);
    }
    close(ends[1]);
    if (stand_by->pid > 0 && TEMP_FAILURE_RETRY(read(ends[0], &ready, 1)) == 1)
        return true;
    error_set(error, errno, "cannot start a process");
    close(ends[0]);
    return false;
}

void stand_by_dismiss(const struct stand_by *stand_by)
{
    send(stand_by->fd, "", 1, MSG_NOSIGNAL);
    close(stand_by->fd);
    TEMP_FAILURE_RETRY(waitpid(stand_by->pid, NULL, 0));
}
