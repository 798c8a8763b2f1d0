#include "target/enforcer/preparation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

struct word word_of(const char *format, ...)
{
    struct word word;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(word.text, sizeof(word.text), format, arguments);
    va_end(arguments);
    return word;
}

struct path path_of(const char *format, ...)
{
    struct path path;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path.text, sizeof(path.text), format, arguments);
    va_end(arguments);
    return path;
}

struct apply_step *newest_step(struct preparation *work)
{
    return &work->change->steps.items[work->change->steps.count - 1];
}

bool add_step(struct preparation *work, const char *const *action, const char *const *undo,
              struct rtfit_error *error)
{
    if (!ARRAY_PUSH(&work->change->steps, (struct apply_step){0}, error))
        return false;
    struct apply_step *step = newest_step(work);

    text_copy(step->enforcer, sizeof(step->enforcer), work->enforcer->name);
    return word_list_add_all(&step->action, (char *const *)action, error) &&
           word_list_add_all(&step->undo, (char *const *)undo, error);
}

bool add_write(struct preparation *work, const char *path, const char *text, const char *earlier,
               struct rtfit_error *error)
{
    return add_step(work, WORDS("write", path, text), WORDS("write", path, earlier), error);
}

struct enforced_limit limit_on(const struct preparation *work, const char *subject,
                               enum channel channel)
{
    static const char *const traffic[] = {"reads", "writes", "reads and writes"};
    struct enforced_limit limit = {
        .planned_bytes_per_s = NOT_RECORDED, .bytes_per_s = NOT_RECORDED, .earlier = NOT_RECORDED};
    size_t length = min_u64(strlen(subject), sizeof(limit.subject) - 1);

    /* A long name is cut between characters, since the journal takes only UTF-8. */
    while (length > 0 && (subject[length] & 0xc0) == 0x80)
        length--;
    memcpy(limit.subject, subject, length);
    text_copy(limit.enforcer, sizeof(limit.enforcer), work->enforcer->name);
    text_copy(limit.traffic, sizeof(limit.traffic), traffic[channel]);
    return limit;
}

bool add_limit(struct preparation *work, const struct enforced_limit *limit,
               struct rtfit_error *error)
{
    return ARRAY_PUSH(&work->change->limits, *limit, error);
}

static bool add_once(struct word_list *list, const char *text, struct rtfit_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return word_list_add(list, error, "%s", text);
}

bool add_caveat(struct preparation *work, struct rtfit_error *error, const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    return add_once(&work->change->caveats, text, error);
}

bool tolerate(struct preparation *work, struct rtfit_error *error)
{
    return work->request->dry_run && add_once(&work->change->obstacles, error->message, error);
}

cpu_set_t planned_cpus(const struct plan *plan)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    for (size_t i = 0; i < plan->cpus.count; i++)
        CPU_SET(plan->cpus.items[i].cpu, &cpus);
    return cpus;
}

cpu_set_t online_cpus(const struct preparation *work)
{
    struct rtfit_error ignored;
    cpu_set_t cpus;
    char line[512];

    if (file_read_line(line, sizeof(line), "%s/sys/devices/system/cpu/online",
                       work->request->root) &&
        cpus_parse(line, &cpus, &ignored))
        return cpus;
    return cpus_online();
}

bool check_cpus_online(struct preparation *work, struct rtfit_error *error)
{
    cpu_set_t online = online_cpus(work);

    for (size_t i = 0; i < work->plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &work->plan->cpus.items[i];

        if (cpus_contain(&online, (int)cpu->cpu))
            continue;
        error_set(error, 0,
                  "%s:%zu: CPU %" PRIu64 " is not online here, only %s; bring it online, or plan "
                  "for this machine",
                  work->plan->file, cpu->line, cpu->cpu, cpus_format(&online).text);
        return tolerate(work, error);
    }
    return true;
}

bool note_unplanned_cpus(struct preparation *work, struct rtfit_error *error)
{
    cpu_set_t others = online_cpus(work);

    for (size_t i = 0; i < work->plan->cpus.count; i++)
        CPU_CLR(work->plan->cpus.items[i].cpu, &others);
    return CPU_COUNT(&others) == 0 ||
           add_caveat(work, error,
                      "the plan leaves CPU %s no bandwidth and sets no limit there: keep it idle, "
                      "or list it under best_effort",
                      cpus_format(&others).text);
}

const struct plan_setting *enforcer_setting(const struct preparation *work, const char *key)
{
    const struct plan_settings *settings = &work->plan->enforcer.settings;

    for (size_t i = 0; i < settings->count; i++) {
        if (yaml_same_word(settings->items[i].key, key))
            return &settings->items[i];
    }
    return NULL;
}
