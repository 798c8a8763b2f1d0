/* Whether a plan is one to enforce on this machine at all. */
#include <string.h>

#include "base/text.h"
#include "target/enforcer/preparation.h"
#include "target/machine.h"

/* These say which machine it is and how it is set. The others change without making it another. */
static bool is_identity(const char *key)
{
    static const char *const keys[] = {"architecture", "board",      "cpu_id",
                                       "cpu_model",    "power_mode", "cpu_max_khz"};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(key, keys[i]) == 0)
            return true;
    }
    return false;
}

static bool is_setting(const char *key)
{
    return strcmp(key, "kernel") == 0 || strcmp(key, "cpu_governor") == 0 ||
           text_starts_with(key, "device_hz:");
}

/* The tasks were recorded on one of the plan's CPUs, which need not be all of one kind. */
static bool find_here(const struct plan *plan, const struct plan_setting *fact, char *here,
                      size_t size, struct rtfit_error *error)
{
    *here = '\0';
    for (size_t i = 0; i <= plan->cpus.count && strcmp(here, fact->value) != 0; i++) {
        int cpu = i < plan->cpus.count ? (int)plan->cpus.items[i].cpu : 0;
        struct recording *machine = NULL;
        bool ok = recording_create(NULL, "this machine", &machine, error) &&
                  machine_describe(machine, cpu, error);
        const char *value = ok ? recording_text(machine, fact->key) : NULL;

        if (value)
            text_copy(here, size, value);
        recording_close(machine);
        if (!ok)
            return false;
    }
    return true;
}

static bool check_machine(struct preparation *work, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    bool identified = false;

    for (size_t i = 0; i < plan->machine.count; i++) {
        const struct plan_setting *fact = &plan->machine.items[i];
        char here[512];

        if (!is_identity(fact->key) && !is_setting(fact->key))
            continue;
        identified |= is_identity(fact->key);
        if (!find_here(plan, fact, here, sizeof(here), error))
            return false;
        if (strcmp(here, fact->value) == 0)
            continue;
        if (is_identity(fact->key)) {
            error_set(error, 0,
                      "%s:%zu: the plan belongs to another machine or clock setting: its %s is "
                      "'%s', and this one's is '%s'; record and plan on this machine as it is set",
                      plan->file, fact->line, fact->key, fact->value, here);
            return tolerate(work, error);
        }
        if (!add_caveat(work, error, "the tasks were recorded with %s '%s', which is now '%s'",
                        fact->key, fact->value, here))
            return false;
    }
    return identified ||
           add_caveat(work, error,
                      "the plan does not say which machine it is for, so that was not "
                      "checked");
}

bool enforcers_check_plan(const struct apply_request *request, struct change *change,
                          struct rtfit_error *error)
{
    const struct plan *plan = request->plan;
    struct preparation work = {request, plan, NULL, change};

    if (!plan->holds)
        return FAIL(error, "%s does not hold, so it is not enforced; cure that and plan again%s%s",
                    plan->file, plan->violations.count > 0 ? ": " : "",
                    plan->violations.count > 0 ? plan->violations.items[0].problem : "");
    if (plan->cpus.count == 0 && plan->accelerators.count == 0)
        return FAIL(error, "%s limits no CPU and no accelerator; make it with 'rtfit plan'",
                    plan->file);
    return check_machine(&work, error) &&
           (!plan->emulated ||
            add_caveat(&work, error, "the plan rests on emulated times, and not this machine's"));
}
