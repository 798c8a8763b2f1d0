/* The table of enforcers, and which of them gets each part of a plan. */
#include <string.h>

#include "base/spelling.h"
#include "target/enforcer/preparation.h"

/* clang-format off */
const struct enforcer *const enforcers[] = {
    &jailhouse_enforcer,
    &jailhouse_rt_enforcer,
    &jailhouse_minerva_enforcer,
    &memguard_enforcer,
    &resctrl_enforcer,
    &regulator_enforcer,
    &qos_enforcer,
    &gate_enforcer,
    NULL,
};
/* clang-format on */

enum part {
    PART_CPUS,
    PART_QOS,
    PART_LAUNCHES,
    PARTS,
};

static bool can_do(const struct enforcer *enforcer, enum part part)
{
    if (part == PART_CPUS)
        return enforcer->limit_cpus != NULL;
    return (part == PART_QOS ? enforcer->limit_qos : enforcer->limit_launches) != NULL;
}

static bool find(const char *name, const struct enforcer **found, struct rtfit_error *error)
{
    struct spelling spelling = {.word = name};

    for (size_t i = 0; enforcers[i]; i++) {
        *found = enforcers[i];
        if (yaml_same_word(name, enforcers[i]->name))
            return true;
        spelling_offer(&spelling, enforcers[i]->name);
    }
    error_set(error, 0, "'%s' is not an enforcer; ", name);
    if (spelling.nearest)
        error_append(error, "did you mean '%s'?", spelling.nearest);
    for (size_t i = 0; !spelling.nearest && enforcers[i]; i++)
        error_append(error, "%s%s", i == 0 ? "there are " : ", ", enforcers[i]->name);
    return false;
}

static bool check_keys(const struct plan *plan, const struct enforcer *enforcer,
                       struct rtfit_error *error)
{
    for (size_t i = 0; i < plan->enforcer.settings.count; i++) {
        const struct plan_setting *setting = &plan->enforcer.settings.items[i];
        const char *const *key = enforcer->keys;

        while (key && *key && !yaml_same_word(*key, setting->key))
            key++;
        if (key && *key)
            continue;
        error_set(error, 0, "%s:%zu: the enforcer %s has no key '%s'; ", plan->file, setting->line,
                  enforcer->name, setting->key);
        error_append(error, enforcer->keys ? "it takes" : "leave it out");
        for (key = enforcer->keys; key && *key; key++)
            error_append(error, " '%s'", *key);
        return false;
    }
    return true;
}

/* Gives it the parts that it can do and that are still open. Says whether there was one. */
static bool assign(const struct enforcer *enforcer, const struct enforcer *chosen[PARTS])
{
    bool assigned = false;

    for (enum part part = PART_CPUS; part < PARTS; part++) {
        if (!chosen[part] && can_do(enforcer, part))
            chosen[part] = enforcer;
        assigned |= chosen[part] == enforcer;
    }
    return assigned;
}

static bool choose_named(const struct apply_request *request, const struct enforcer *chosen[PARTS],
                         struct rtfit_error *error)
{
    const struct plan *plan = request->plan;
    const struct enforcer *enforcer;

    if (request->programs.count > 0)
        chosen[PART_CPUS] = &regulator_enforcer;
    for (size_t i = 0; i < request->enforcer_count; i++) {
        if (!find(request->enforcers[i], &enforcer, error))
            return FAIL_AT(error, "--enforcer");
        if (!assign(enforcer, chosen))
            return FAIL(
                error, "--enforcer %s would do nothing, since %s comes first; leave one out",
                enforcer->name, request->programs.count > 0 ? "--pid" : "an earlier --enforcer");
    }
    if (!plan->enforcer.name)
        return true;
    if (!find(plan->enforcer.name, &enforcer, error))
        return FAIL_AT(error, "%s:%zu", plan->file, plan->enforcer.line);
    assign(enforcer, chosen);
    return check_keys(plan, enforcer, error);
}

/* The last that can do a part is taken unasked, so that its own error says what is missing. */
static const struct enforcer *choose_offered(const char *root, enum part part)
{
    const struct enforcer *last = NULL;
    struct rtfit_error ignored;

    for (size_t i = 0; enforcers[i]; i++) {
        if (!enforcers[i]->automatic || !can_do(enforcers[i], part))
            continue;
        if (last && last->probe(root, &ignored))
            break;
        last = enforcers[i];
    }
    return last;
}

static bool prepare_cpus(struct preparation *work, struct rtfit_error *error)
{
    struct rtfit_error ignored;

    if (work->enforcer != &regulator_enforcer &&
        (work->request->event || work->request->write_event))
        return FAIL(error,
                    "--event and --write-event are for the regulator, and %s counts its own "
                    "events; leave them out, or add --enforcer regulator",
                    work->enforcer->name);
    if (work->enforcer != &memguard_enforcer &&
        memguard_enforcer.probe(work->request->root, &ignored) &&
        !add_caveat(work, error, "the MemGuard module is loaded, and its own limits hold as well"))
        return false;
    return work->enforcer->limit_cpus(work, error) && note_unplanned_cpus(work, error);
}

bool enforcers_prepare(const struct apply_request *request, struct change *change,
                       struct rtfit_error *error)
{
    const struct plan *plan = request->plan;
    const struct enforcer *chosen[PARTS] = {0};
    struct preparation work = {request, plan, NULL, change};
    bool ok = choose_named(request, chosen, error);

    for (size_t i = 0; ok && i < plan->accelerators.count; i++) {
        const struct plan_accelerator *accelerator = &plan->accelerators.items[i];
        enum part part = accelerator->control == CONTROL_QOS ? PART_QOS : PART_LAUNCHES;

        if (!chosen[part])
            chosen[part] = choose_offered(request->root, part);
        work.enforcer = chosen[part];
        ok = part == PART_QOS ? work.enforcer->limit_qos(&work, accelerator, error)
                              : work.enforcer->limit_launches(&work, accelerator, error);
    }
    /* The CPUs come last, so that the other steps are not taken under their limits. */
    if (!ok || plan->cpus.count == 0)
        return ok &&
               (request->programs.count == 0 ||
                FAIL(error, "%s gives no CPU a budget, so --pid would do nothing", plan->file));
    work.enforcer =
        chosen[PART_CPUS] ? chosen[PART_CPUS] : choose_offered(request->root, PART_CPUS);
    return prepare_cpus(&work, error);
}

bool enforcer_is_gone(const char *name, const char *root)
{
    const struct enforcer *enforcer;
    struct rtfit_error ignored;

    return find(name, &enforcer, &ignored) && enforcer->is_gone && enforcer->is_gone(root);
}

bool enforcer_read_back(const struct enforced_limit *limit, struct read_back *found,
                        struct rtfit_error *error)
{
    const struct enforcer *enforcer;

    *found = (struct read_back){.setting = NOT_RECORDED};
    return find(limit->enforcer, &enforcer, error) && enforcer->read_back(limit, found, error);
}
