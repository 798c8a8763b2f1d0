/* rtfit plan: budgets for a whole system, or the reason that there are none. */
#include "report/plan.h"

#include "cli/commands.h"
#include "cli/option_types.h"
#include "import/system_inputs.h"
#include "plan/plan_file.h"
#include "plan/planner.h"

struct settings {
    const char *output;
    bool json;
};

static const struct command_option options[] = {
    {"output", 'o', "PLAN", option_text, offsetof(struct settings, output),
     "write the plan file, for apply, verify and report"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {0};
    struct system system = {0};
    struct plan plan = plan_empty();
    struct operands files;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &files, &error) &&
              (files.count == 1 || FAIL(&error, "give one system file")) &&
              plan_may_replace(settings.output, &error) &&
              system_load(files.items[0], &system, &error) && plan_make(&system, &plan, &error) &&
              (!settings.output || plan_save(&plan, settings.output, &error)) &&
              (settings.json ? json_print(plan_json(&plan), stdout, &error)
                             : plan_print_text(&plan, stdout, &error));
    int status = plan.holds ? STATUS_HOLDS : STATUS_VIOLATED;

    system_release(&system);
    plan_release(&plan);
    return ok ? status : command_failed(command, &error);
}

const struct command plan_command = {
    .name = "plan",
    .summary = "Find budgets at which a whole system meets its deadlines",
    .usage = "SYSTEM.yaml [-o PLAN] [--json]",
    .example = "rtfit plan system.yaml -o plan.yaml",
    .details =
        "Gives each CPU and accelerator the smallest budget at which its tasks meet their "
        "deadlines, then checks that the DRAM stays below saturation and that the footprints "
        "fit in memory. If they do not, it exits 1 and says which constraint binds, by how "
        "much, and what would cure it.",
    .manual = "plan.md",
    .options = options,
    .run = run,
};
