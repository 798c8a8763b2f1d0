#include "report/plan.h"
#include "api/result.h"
#include "import/system_inputs.h"
#include "plan/plan_file.h"
#include "plan/planner.h"

static bool make_plan(const char *const *files, const void *given, FILE *out, bool *holds,
                      struct rtfit_error *error)
{
    struct rtfit_plan_options options = {0};
    struct system system = {0};
    struct plan plan = plan_empty();
    bool ok = (files[0] || FAIL(error, "give a system file")) &&
              copy_options(given, &options, sizeof(options), error) &&
              plan_may_replace(options.output, error) && system_load(files[0], &system, error) &&
              plan_make(&system, &plan, error) &&
              (!options.output || plan_save(&plan, options.output, error)) &&
              json_print(plan_json(&plan), out, error);

    *holds = plan.holds;
    system_release(&system);
    plan_release(&plan);
    return ok;
}

bool rtfit_plan(const char *system_file, const struct rtfit_plan_options *options,
                struct rtfit_result **result, struct rtfit_error *error)
{
    return result_make(make_plan, &system_file, options, result, error);
}
