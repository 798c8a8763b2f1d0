#include "report/load.h"

#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "target/cpus.h"
#include "target/interrupt.h"

#define AT(member) offsetof(struct settings, member)

struct settings {
    struct load_order order;
    uint64_t buffer_bytes;
    const char *cpus;
    bool json;
};

static bool option_pattern(const char *text, void *field, struct rtfit_error *error)
{
    enum load_pattern *pattern = field;

    for (*pattern = LOAD_READ; *pattern < LOAD_PATTERNS; ++*pattern) {
        if (yaml_same_word(text, load_pattern_name(*pattern)))
            return true;
    }
    return FAIL(error, "'%s' is not one of read, write, non-temporal, chase", text);
}

static const struct command_option options[] = {
    {"pattern", 0, "PATTERN", option_pattern, AT(order.pattern),
     "read (default), write, non-temporal or chase", "read write non-temporal chase"},
    {"rate", 0, "BANDWIDTH", option_bandwidth, AT(order.bytes_per_s),
     "for each CPU, like 500MiB/s (default: as fast as it can)"},
    {"duration", 0, "TIME", option_duration, AT(order.duration_ns),
     "stop after this long (default: at Ctrl-C or SIGTERM)"},
    {"total", 0, "SIZE", option_bytes, AT(order.total_bytes),
     "stop after this much traffic on each CPU"},
    {"size", 0, "SIZE", option_bytes, AT(buffer_bytes),
     "each CPU's buffer (default: four times the last-level cache)"},
    {"cpu", 0, "LIST", option_text, AT(cpus),
     "a thread on each of these, like 1-3 (default: one, not pinned)"},
    {"json", 0, NULL, option_flag, AT(json), "print one JSON object"},
    {0},
};

static bool generate(const struct settings *settings, struct published_load *published,
                     struct rtfit_error *error)
{
    struct generators generators = {0};
    cpu_set_t cpus;

    if (settings->cpus && !cpus_parse(settings->cpus, &cpus, error))
        return FAIL_AT(error, "--cpu");
    int cpu = settings->cpus ? cpus_next(&cpus, -1) : sched_getcpu();
    uint64_t bytes = settings->buffer_bytes ? settings->buffer_bytes : load_default_bytes(cpu);
    bool ok = generators_open(&generators, settings->cpus ? &cpus : NULL, bytes, published, error);

    if (ok)
        load_warn_if_cached(bytes, cpu);
    /* 'rtfit apply --pid' goes by the CPUs of all the threads, this one's too. */
    if (ok && settings->cpus)
        sched_setaffinity(0, sizeof(cpus), &cpus);
    for (size_t i = 0; ok && i < generators.count; i++)
        ok = generator_start(&generators.items[i], settings->order, error);
    for (size_t i = 0; ok && i < generators.count; i++)
        generator_wait(&generators.items[i]);
    ok = ok && report_load(&generators, settings->json, stdout, error);
    generators_close(&generators);
    return ok;
}

static int load(const struct command *command, int argc, char **argv)
{
    struct published_load *published = NULL;
    struct settings settings = {0};
    struct operands operands;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &operands, &error) &&
              (operands.count == 0 ||
               FAIL(&error, "it takes only options, not '%s'", operands.items[0])) &&
              interrupts_catch(&error) && published_join(&published, &error) &&
              generate(&settings, published, &error);

    published_close(published);
    if (!ok)
        return command_failed(command, &error);
    /* With no end of its own, a signal is how it is meant to end. */
    if (interrupt_signal() && (settings.order.duration_ns || settings.order.total_bytes))
        return STATUS_SIGNALLED + interrupt_signal();
    return STATUS_HOLDS;
}

const struct command load_command = {
    .name = "load",
    .summary = "Make memory traffic at a known rate",
    .usage = "[--pattern PATTERN] [--rate BANDWIDTH] [--duration TIME] [OPTION]...",
    .details = "It publishes its traffic as a counter, so 'rtfit record' and 'rtfit run' can "
               "sample and regulate it with --event load on a machine that has no PMU.",
    .manual = "calibrate.md",
    .example = "rtfit load --pattern write --rate 500MiB/s --cpu 1-3 --duration 10s",
    .options = options,
    .run = load,
};
