/* From an event's name, in any of the ways that perf spells one, to what the kernel needs. */
#include "target/counter/perf_event.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "target/counter/pmu.h"
#include "target/counter/vendor_events.h"

static bool find_generic(const char *name, struct perf_event_attr *attr)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
    } events[] = {
        {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
        {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
        {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
        {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
        {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
        {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
        {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
        {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
        {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
        {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
        {"cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
        {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
        {"migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
        {"dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY},
    };

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (strcasecmp(name, events[i].name) == 0) {
            attr->type = events[i].type;
            attr->config = events[i].config;
            return true;
        }
    }
    return false;
}

/* Like LLC-load-misses. Each table is in the order of the kernel's numbers. */
static bool find_cache_event(const char *name, struct perf_event_attr *attr)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const accesses[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

    for (size_t cache = 0; cache < COUNT_OF(caches); cache++) {
        for (size_t i = 0; i < 2 * COUNT_OF(accesses); i++) {
            char spelt[64];

            snprintf(spelt, sizeof(spelt), "%s-%s", caches[cache], accesses[i / 2][i % 2]);
            if (strcasecmp(name, spelt) != 0)
                continue;
            attr->type = PERF_TYPE_HW_CACHE;
            attr->config = cache | i / 2 << 8 | i % 2 << 16;
            return true;
        }
    }
    return false;
}

static bool find_raw(const char *name, struct perf_event_attr *attr)
{
    const char *digits = name + (*name == 'r');

    digits += text_starts_with(digits, "0x") ? strlen("0x") : 0;
    size_t length = strlen(digits);

    if (digits == name || length == 0 || length > 16 ||
        strspn(digits, "0123456789abcdefABCDEF") != length)
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(digits, NULL, 16);
    return true;
}

/* mem:ADDRESS[/LENGTH][:w|rw] */
static bool find_breakpoint(const char *name, struct perf_event_attr *attr)
{
    char *rest;

    if (!text_starts_with(name, "mem:"))
        return false;
    attr->type = PERF_TYPE_BREAKPOINT;
    attr->bp_addr = strtoull(name + strlen("mem:"), &rest, 0);
    attr->bp_len = *rest == '/' ? strtoull(rest + 1, &rest, 0) : HW_BREAKPOINT_LEN_4;
    attr->bp_type = strcmp(rest, ":w") == 0 ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW;
    return *rest == '\0' || strcmp(rest, ":w") == 0 || strcmp(rest, ":rw") == 0;
}

static bool find_tracepoint(const char *name, struct perf_event_attr *attr)
{
    static const char *const roots[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    const char *colon = strchr(name, ':');
    char id[32];

    for (size_t i = 0; colon && i < COUNT_OF(roots); i++) {
        if (!file_read_line(id, sizeof(id), "%s/events/%.*s/%s/id", roots[i], (int)(colon - name),
                            name, colon + 1))
            continue;
        attr->type = PERF_TYPE_TRACEPOINT;
        attr->config = strtoull(id, NULL, 10);
        return true;
    }
    return false;
}

static bool find_vendor_event(const char *name, struct perf_event_attr *attr)
{
    struct vendor_event event;

    if (!vendor_event_find(name, &event))
        return false;
    attr->type = event.type;
    attr->config = event.config;
    attr->config1 = event.config1;
    return true;
}

/* An event that a PMU lists in sysfs, or else one from the CPU maker's manual. */
static bool find_pmu_event(const char *name, struct perf_event *event, struct rtfit_error *error)
{
    struct word_list pmus = {0};
    char *pmu = NULL;
    bool ok = pmu_list(&pmus, error);

    for (size_t i = 0; !pmu && i < pmus.count; i++) {
        if (pmu_has_event(pmus.items[i], name))
            pmu = pmus.items[i];
    }
    bool system_wide = pmu && pmu_is_system_wide(pmu);

    /* One controller of several would give a part of the traffic for the whole. */
    for (size_t end = system_wide ? strlen(pmu) : 0;
         end > 0 && strchr("0123456789_", pmu[end - 1]);)
        pmu[--end] = '\0';
    if (ok && pmu)
        ok = pmu_encode(pmu, name, event, error);
    else if (ok && !find_vendor_event(name, &event->attr))
        ok = FAIL(error, "there is no such event on this machine; give a name from 'perf list', a "
                         "raw code like r17, pmu/terms/, or 'model'");
    /* Each kind of ARM core has a PMU of its own, and a raw event goes to the measured CPU's. */
    if (ok && pmu && text_starts_with(pmu, "armv"))
        event->attr.type = PERF_TYPE_RAW;
    word_list_release(&pmus);
    return ok;
}

/* Cuts off "u", "k" or "uk" after the last colon, or after the slash that closes the terms. */
static void take_modes(char *name, struct perf_event_attr *attr)
{
    char *end = name + strlen(name);

    while (end > name && (end[-1] == 'u' || end[-1] == 'k'))
        end--;
    if (*end == '\0' || end == name || (end[-1] != ':' && end[-1] != '/'))
        return;
    attr->exclude_user = !strchr(end, 'u');
    attr->exclude_kernel = !strchr(end, 'k');
    end[end[-1] == ':' ? -1 : 0] = '\0';
}

static bool encode(char *name, struct perf_event *event, struct rtfit_error *error)
{
    struct perf_event_attr *attr = &event->attr;
    char *slash = strchr(name, '/');

    if (find_generic(name, attr) || find_cache_event(name, attr) || find_raw(name, attr) ||
        find_breakpoint(name, attr) || find_tracepoint(name, attr))
        return true;
    if (!slash)
        return find_pmu_event(name, event, error);
    if (!text_ends_with(slash + 1, "/"))
        return FAIL(error, "its terms must end with a slash, like uncore_imc/cas_count_read/");
    slash[strlen(slash) - 1] = '\0';
    *slash = '\0';
    return pmu_encode(name, slash + 1, event, error);
}

bool perf_event_parse(const char *text, struct perf_event *event, struct rtfit_error *error)
{
    char name[EVENT_NAME_SIZE];

    if (!*text || strlen(text) >= sizeof(name))
        return FAIL(error, "an event's name must have 1 to %zu characters", sizeof(name) - 1);
    *event = (struct perf_event){0};
    text_copy(event->name, sizeof(event->name), text);
    text_copy(name, sizeof(name), text);
    take_modes(name, &event->attr);
    return encode(name, event, error) || FAIL_AT(error, "event %s", text);
}
