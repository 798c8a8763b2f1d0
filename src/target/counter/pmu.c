#include "target/counter/pmu.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "target/cpus.h"

#define LINE_SIZE 512
/* In a generic hardware event's config, the bits that name the PMU of a hybrid CPU. */
#define PMU_TYPE_SHIFT 32

const char *pmu_root = "/sys/bus/event_source/devices";

static bool read_attribute(char line[LINE_SIZE], const char *pmu, const char *name)
{
    return file_read_line(line, LINE_SIZE, "%s/%s/%s", pmu_root, pmu, name);
}

static bool read_cpus(const char *pmu, const char *name, cpu_set_t *cpus)
{
    struct rtfit_error ignored;
    char line[LINE_SIZE];

    return read_attribute(line, pmu, name) && cpus_parse(line, cpus, &ignored);
}

static bool read_type(const char *pmu, uint32_t *type)
{
    char line[LINE_SIZE];
    bool found = read_attribute(line, pmu, "type");

    *type = (uint32_t)strtoul(line, NULL, 10);
    return found;
}

bool pmu_list(struct word_list *names, struct rtfit_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(pmu_root, &entries, NULL, versionsort);
    bool ok = true;

    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            ok = ok && word_list_add(names, error, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool pmu_is_system_wide(const char *pmu)
{
    cpu_set_t cpus;

    return read_cpus(pmu, "cpumask", &cpus);
}

bool pmu_has_event(const char *pmu, const char *event_name)
{
    char line[LINE_SIZE];

    return file_read_line(line, sizeof(line), "%s/%s/events/%s", pmu_root, pmu, event_name);
}

bool pmu_of_cpu(int cpu, uint32_t *type)
{
    struct word_list pmus = {0};
    struct rtfit_error ignored;
    bool found = read_type("cpu", type);

    pmu_list(&pmus, &ignored);
    for (size_t i = 0; !found && i < pmus.count; i++) {
        const char *pmu = pmus.items[i];
        cpu_set_t cpus;

        /* Old ARM kernels do not list the CPUs of a PMU. */
        if (read_cpus(pmu, "cpus", &cpus) ? cpus_contain(&cpus, cpu)
                                          : text_starts_with(pmu, "armv"))
            found = read_type(pmu, type);
    }
    word_list_release(&pmus);
    return found;
}

struct perf_event_attr pmu_direct(struct perf_event_attr attr, int cpu)
{
    bool is_generic = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
    uint32_t type;

    if (attr.type == PERF_TYPE_RAW && pmu_of_cpu(cpu, &type))
        attr.type = type;
    if (is_generic && read_type("cpu_atom", &type) && pmu_of_cpu(cpu, &type))
        attr.config |= (uint64_t)type << PMU_TYPE_SHIFT;
    return attr;
}

/* False where `name` is none of the attribute's configs. */
static bool set_config(struct perf_event_attr *attr, const char *name, uint64_t mask, uint64_t bits)
{
    static const char *const names[] = {"config", "config1", "config2"};
    __u64 *const configs[] = {&attr->config, &attr->config1, &attr->config2};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *configs[i] = (*configs[i] & ~mask) | bits;
            return true;
        }
    }
    return false;
}

/* `format` is like "config:0-7,32-35": the value's bits fill those, lowest first. */
static bool deposit(char *format, uint64_t value, struct perf_event_attr *attr)
{
    const char *config = strsep(&format, ":");
    struct rtfit_error ignored;
    cpu_set_t places;
    uint64_t mask = 0;
    uint64_t bits = 0;

    /* The places are written like a list of CPUs. */
    if (!format || !cpus_parse(format, &places, &ignored))
        return false;
    for (int bit = cpus_next(&places, -1); bit >= 0 && bit < 64; bit = cpus_next(&places, bit)) {
        mask |= UINT64_C(1) << bit;
        bits |= (value & 1) << bit;
        value >>= 1;
    }
    return value == 0 && set_config(attr, config, mask, bits);
}

static void read_event_size(const char *pmu, const char *alias, struct perf_event *event)
{
    char unit[LINE_SIZE];
    char scale[LINE_SIZE];

    file_read_line(unit, sizeof(unit), "%s/%s/events/%s.unit", pmu_root, pmu, alias);
    if (!file_read_line(scale, sizeof(scale), "%s/%s/events/%s.scale", pmu_root, pmu, alias))
        return;
    if (strcmp(unit, "MiB") == 0)
        event->event_bytes = (uint64_t)llround(strtod(scale, NULL) * 1048576);
    if (strcmp(unit, "MB") == 0)
        event->event_bytes = (uint64_t)llround(strtod(scale, NULL) * 1e6);
}

static bool apply_terms(const char *pmu, const char *terms, bool in_alias, struct perf_event *event,
                        struct rtfit_error *error);

static bool apply_term(const char *pmu, char *term, bool in_alias, struct perf_event *event,
                       struct rtfit_error *error)
{
    const char *name = text_trim(strsep(&term, "="));
    char line[LINE_SIZE];
    char *end = "";
    uint64_t value = term ? strtoull(term, &end, 0) : 1;

    /* These are about sampling and naming, and "?" is a term that the user has to give. */
    if (!*name || strcmp(name, "period") == 0 || strcmp(name, "name") == 0 ||
        (in_alias && term && *term == '?'))
        return true;
    if (term && (end == term || *end))
        return FAIL(error, "the value of %s is not a number", name);
    if (file_read_line(line, sizeof(line), "%s/%s/format/%s", pmu_root, pmu, name))
        return deposit(line, value, &event->attr) ||
               FAIL(error, "the value of %s does not fit its bits", name);
    if (set_config(&event->attr, name, UINT64_MAX, value))
        return true;
    if (term || in_alias ||
        !file_read_line(line, sizeof(line), "%s/%s/events/%s", pmu_root, pmu, name))
        return FAIL(error, "%s has no event or term named %s; see %s/%s", pmu, name, pmu_root, pmu);
    read_event_size(pmu, name, event);
    return apply_terms(pmu, line, true, event, error);
}

static bool apply_terms(const char *pmu, const char *terms, bool in_alias, struct perf_event *event,
                        struct rtfit_error *error)
{
    char copy[LINE_SIZE];

    text_copy(copy, sizeof(copy), terms);
    for (char *rest = copy; rest;) {
        if (!apply_term(pmu, strsep(&rest, ","), in_alias, event, error))
            return false;
    }
    return true;
}

static bool is_instance_of(const char *pmu, const char *wanted)
{
    if (text_starts_with(pmu, "uncore_") && !text_starts_with(wanted, "uncore_"))
        pmu += strlen("uncore_");
    if (!text_starts_with(pmu, wanted))
        return false;
    const char *number = pmu + strlen(wanted);
    bool wanted_is_numbered = *wanted && strchr("0123456789", number[-1]);

    if (*number == '\0' || wanted_is_numbered)
        return *number == '\0';
    number += *number == '_';
    return *number && number[strspn(number, "0123456789")] == '\0';
}

static bool add_instances(const char *pmu, struct perf_event *event, struct rtfit_error *error)
{
    cpu_set_t cpus;

    if (!read_type(pmu, &event->attr.type))
        return FAIL(error, "cannot read the type of %s", pmu);
    if (!read_cpus(pmu, "cpumask", &cpus))
        return true;
    for (int cpu = cpus_next(&cpus, -1); cpu >= 0; cpu = cpus_next(&cpus, cpu)) {
        if (event->instance_count == MAX_PMU_INSTANCES)
            return FAIL(error, "there are more than %d instances; name one", MAX_PMU_INSTANCES);
        event->instances[event->instance_count++] = (struct pmu_instance){event->attr.type, cpu};
    }
    return true;
}

bool pmu_encode(const char *pmu, const char *terms, struct perf_event *event,
                struct rtfit_error *error)
{
    struct word_list pmus = {0};
    bool ok = pmu_list(&pmus, error);
    bool found = false;

    for (size_t i = 0; ok && i < pmus.count; i++) {
        if (!is_instance_of(pmus.items[i], pmu))
            continue;
        ok = apply_terms(pmus.items[i], terms, false, event, error) &&
             add_instances(pmus.items[i], event, error);
        found = true;
    }
    if (ok && !found) {
        error_set(error, 0, "this machine has no PMU named %s; it has", pmu);
        for (size_t i = 0; i < pmus.count; i++)
            error_append(error, "%s %s", i > 0 ? "," : "", pmus.items[i]);
    }
    word_list_release(&pmus);
    return ok && found;
}
