#include "report/apply.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "plan/plan_file.h"
#include "target/apply/state.h"
#include "target/apply/transaction.h"

struct settings {
    bool dry_run;
    bool status;
    bool restore;
    struct option_list enforcers;
    struct option_pids pids;
    const char *event;
    const char *write_event;
    const char *state;
    const char *root;
    bool json;
};

static const struct command_option options[] = {
    {"dry-run", 'n', NULL, option_flag, offsetof(struct settings, dry_run),
     "print every write and command, and change nothing"},
    {"status", 0, NULL, option_flag, offsetof(struct settings, status),
     "read back the plan that is applied; exit 1 unless it is in force"},
    {"restore", 0, NULL, option_flag, offsetof(struct settings, restore),
     "undo the plan that is applied, or one that was cut short"},
    {"enforcer", 0, "NAME", option_texts, offsetof(struct settings, enforcers),
     "use this one where it can do the work; may be repeated",
     "regulator memguard jailhouse jailhouse-rt jailhouse-minerva resctrl qos gate"},
    {"pid", 0, "PID", option_pids, offsetof(struct settings, pids),
     "hold this running program, not whole CPUs; may be repeated"},
    {"event", 0, "EVENT", option_text, offsetof(struct settings, event),
     "what the regulator counts (default: the plan's event)"},
    {"write-event", 0, "EVENT", option_text, offsetof(struct settings, write_event),
     "what it counts as writes"},
    {"state", 0, "DIR", option_text, offsetof(struct settings, state),
     "the journal's folder (default " DEFAULT_STATE_FOLDER ")"},
    {"root", 0, "DIR", option_text, offsetof(struct settings, root),
     "find /sys, /proc, /dev, /run and commands under this folder"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static bool check_usage(const struct settings *settings, const struct operands *operands,
                        struct rtfit_error *error)
{
    const char *mode = settings->status ? "--status" : "--restore";

    if (!settings->status && !settings->restore)
        return operands->count == 1 ||
               FAIL(error,
                    "give one plan, which 'rtfit plan -o PLAN' makes; or --status, or --restore");
    if (settings->status && (settings->restore || settings->dry_run))
        return FAIL(error, "--status goes with neither --restore nor --dry-run");
    return (operands->count == 0 && settings->enforcers.count == 0 && settings->pids.count == 0 &&
            !settings->event && !settings->write_event) ||
           FAIL(error, "%s works from the journal, so it takes no plan, enforcer, process or event",
                mode);
}

static bool apply_file(struct settings *settings, const struct apply_places *places,
                       const char *path, struct apply_result *result, struct rtfit_error *error)
{
    struct plan plan;
    struct apply_request request = {
        .plan = &plan,
        .root = places->root.text,
        .state = places->state.text,
        .enforcers = settings->enforcers.items,
        .enforcer_count = settings->enforcers.count,
        .programs = {settings->pids.items, settings->pids.count},
        .event = settings->event,
        .write_event = settings->write_event,
        .dry_run = settings->dry_run,
    };
    bool ok = plan_load(path, &plan, error) && apply_plan(&request, result, error);

    plan_release(&plan);
    return ok;
}

static int apply(const struct command *command, int argc, char **argv)
{
    struct settings settings = {0};
    struct apply_result result = {0};
    struct apply_places places;
    struct operands operands;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &operands, &error) &&
              check_usage(&settings, &operands, &error) &&
              places_resolve(settings.root, settings.state, &places, &error);

    if (settings.status)
        ok = ok && apply_status(places.state.text, &result, &error);
    else if (settings.restore)
        ok = ok && apply_restore(places.state.text, settings.dry_run, &result, &error);
    else
        ok = ok && apply_file(&settings, &places, operands.items[0], &result, &error);
    ok = ok && report_apply(&result, settings.json, stdout, &error);
    change_release(&result.journal.change);
    if (!ok)
        return command_failed(command, &error);
    return settings.status && result.state != APPLY_IN_FORCE ? STATUS_VIOLATED : STATUS_HOLDS;
}

const struct command apply_command = {
    .name = "apply",
    .summary = "Put a plan's budgets in force, check on them, or undo them",
    .usage = "{PLAN | --status | --restore} [OPTION]...",
    .example = "rtfit apply plan.yaml --dry-run",
    .details =
        "It checks first, keeps a journal, reads every limit back, and undoes all if one step "
        "fails. The limits stay in force after it returns, until --restore or a restart.",
    .manual = "apply.md",
    .options = options,
    .run = apply,
};
