#include "target/machine.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/array.h"
#include "base/text.h"

#define MAX_CPUINFO_BYTES ((size_t)16 << 20)

enum cpuinfo_field {
    VENDOR,
    FAMILY,
    MODEL,
    MODEL_NAME,
    IMPLEMENTER,
    PART,
    FIELDS,
};

static void find_fields(char *cpuinfo, int cpu, const char *values[FIELDS])
{
    static const char *const keys[FIELDS] = {"vendor_id",  "cpu family",      "model",
                                             "model name", "CPU implementer", "CPU part"};
    struct line_reader reader = {.rest = cpuinfo};
    long current = -1;
    char *line;

    while ((line = text_next_line(&reader))) {
        const char *key = text_trim(strsep(&line, ":"));

        if (line && strcmp(key, "processor") == 0)
            current = strtol(line, NULL, 10);
        for (size_t i = 0; line && current == cpu && i < FIELDS; i++) {
            if (strcmp(key, keys[i]) == 0)
                values[i] = text_trim(line);
        }
    }
}

struct cpu_identity cpu_identify(const char *cpuinfo_path, int cpu)
{
    struct cpu_identity identity = {"", ""};
    const char *values[FIELDS] = {0};
    struct file_contents cpuinfo;
    struct rtfit_error ignored;

    if (!file_read(cpuinfo_path, MAX_CPUINFO_BYTES, &cpuinfo, &ignored))
        return identity;
    find_fields(cpuinfo.bytes, cpu, values);
    if (values[IMPLEMENTER] && values[PART])
        snprintf(identity.id, sizeof(identity.id), "arm-%02lx-%03lx",
                 strtoul(values[IMPLEMENTER], NULL, 16), strtoul(values[PART], NULL, 16));
    if (values[VENDOR] && values[FAMILY] && values[MODEL])
        snprintf(identity.id, sizeof(identity.id), "%s-%s-%s", values[VENDOR], values[FAMILY],
                 values[MODEL]);
    if (values[MODEL_NAME])
        text_copy(identity.model, sizeof(identity.model), values[MODEL_NAME]);
    free(cpuinfo.bytes);
    return identity;
}

bool cpufreq_read(int cpu, const char *file, char *line, size_t line_size)
{
    return file_read_line(line, line_size, "/sys/devices/system/cpu/cpu%d/cpufreq/%s", cpu, file);
}

struct last_cache last_cache_of(int cpu)
{
    static const char path[] = "/sys/devices/system/cpu/cpu%d/cache/index%d/%s";
    struct last_cache cache = {0};
    struct rtfit_error ignored;
    char line[512];

    /* The levels are in order, and a size is written like "2048K". */
    for (int index = 0; file_read_line(line, sizeof(line), path, cpu, index, "size"); index++) {
        cache.bytes = strtoull(line, NULL, 10) << 10;
        file_read_line(line, sizeof(line), path, cpu, index, "shared_cpu_list");
        cpus_parse(line, &cache.cpus, &ignored);
    }
    return cache;
}

struct listener {
    fact_visitor *visit;
    void *context;
};

static bool tell(const struct listener *listener, const char *key, const char *value,
                 struct rtfit_error *error)
{
    return !*value || listener->visit(listener->context, key, value, error);
}

static bool describe_cpu_clock(const struct listener *listener, int cpu, struct rtfit_error *error)
{
    static const char *const files[][2] = {
        {"cpu_governor", "scaling_governor"},
        {"cpu_khz", "scaling_cur_freq"},
        {"cpu_min_khz", "scaling_min_freq"},
        {"cpu_max_khz", "scaling_max_freq"},
    };
    char line[64];
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(files); i++) {
        cpufreq_read(cpu, files[i][1], line, sizeof(line));
        ok = tell(listener, files[i][0], line, error);
    }
    return ok;
}

/* GPUs, memory controllers and the like. */
static bool describe_device_clocks(const struct listener *listener, struct rtfit_error *error)
{
    glob_t found = {0};
    bool ok = true;

    glob("/sys/class/devfreq/*/cur_freq", 0, NULL, &found);
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        char key[256];
        char line[64];

        file_read_line(line, sizeof(line), "%s", found.gl_pathv[i]);
        snprintf(key, sizeof(key), "device_hz:%s", basename(dirname(found.gl_pathv[i])));
        ok = tell(listener, key, line, error);
    }
    globfree(&found);
    return ok;
}

bool machine_each_fact(int cpu, fact_visitor *visit, void *context, struct rtfit_error *error)
{
    const struct listener *listener = &(struct listener){visit, context};
    struct cpu_identity identity = cpu_identify(CPUINFO_PATH, cpu);
    struct utsname system = {0};
    char board[256];
    char power_mode[256];

    uname(&system);
    if (!file_read_line(board, sizeof(board), "/proc/device-tree/model"))
        file_read_line(board, sizeof(board), "/sys/class/dmi/id/product_name");
    if (!file_read_line(power_mode, sizeof(power_mode), "/var/lib/nvpmodel/status"))
        file_read_line(power_mode, sizeof(power_mode), "/sys/firmware/acpi/platform_profile");
    return tell(listener, "architecture", system.machine, error) &&
           tell(listener, "kernel", system.release, error) &&
           tell(listener, "board", board, error) &&
           tell(listener, "power_mode", power_mode, error) &&
           tell(listener, "cpu_id", identity.id, error) &&
           tell(listener, "cpu_model", identity.model, error) &&
           describe_cpu_clock(listener, cpu, error) && describe_device_clocks(listener, error);
}

static bool store(void *recording, const char *key, const char *value, struct rtfit_error *error)
{
    return recording_set_text(recording, key, value, error);
}

bool machine_describe(struct recording *recording, int cpu, struct rtfit_error *error)
{
    return machine_each_fact(cpu, store, recording, error);
}
