#include "target/doctor.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "target/counter/cpu_events.h"
#include "target/counter/pmu.h"
#include "target/enforcer/enforcer.h"
#include "target/machine.h"
#include "target/priority.h"
#include "target/regulator/regulator.h"
#include "target/trace/tracer.h"

struct machine {
    struct placement placement;
    int cpu;
};

PRINTF_LIKE(3)
static void conclude(struct finding *finding, const char *remedy, const char *format, ...)
{
    va_list arguments;

    finding->ok = !remedy;
    text_copy(finding->remedy, sizeof(finding->remedy), remedy ? remedy : "");
    va_start(arguments, format);
    vsnprintf(finding->detail, sizeof(finding->detail), format, arguments);
    va_end(arguments);
}

/* rtfit's errors have the form "cause; remedy". */
static void conclude_from(struct finding *finding, struct rtfit_error *error)
{
    char *remedy = error->message;
    const char *cause = strsep(&remedy, ";");

    conclude(finding, remedy ? text_trim(remedy) : "", "%s", cause);
}

/* Counts a real program, which is the only way to know that a counter counts. */
static void try_counter(const struct machine *machine, const char *event, struct finding *finding)
{
    struct counter_options options = {event};
    struct counter counter;
    struct regulator_setup setup = {&counter,
                                    &machine->placement,
                                    {DEFAULT_PERIOD_NS, {INT32_MAX, UNLIMITED_EVENTS}},
                                    METHOD_SIGNALS};
    struct invocation invocation = {(char *[]){"/bin/true", NULL}, &machine->placement.measured};
    struct launch launch = {0};
    struct regulated_run run;
    struct rtfit_error error;
    bool ok = counter_choose(&options, invocation.cpus, false, &counter, &error) &&
              launch_init(&launch, &invocation, NULL, &error) &&
              regulator_run(&setup, &launch, &run, &error);

    launch_release(&launch);
    if (!ok)
        conclude_from(finding, &error);
    else if (run.events[READS] == 0)
        conclude(finding, "name another with --event, or use --event model",
                 "%s opens, and never moves", counter.source.read_event);
    else
        conclude(finding, NULL, "%s counted %s events for /bin/true; writes: %s",
                 counter.source.read_event, format_count(run.events[READS]).text,
                 *counter.source.write_event ? counter.source.write_event : "no event");
}

static void check_cpu(const struct machine *machine, struct finding *finding)
{
    struct cpu_identity identity = cpu_identify(CPUINFO_PATH, machine->cpu);
    struct cpu_events events;
    struct rtfit_error error;

    if (!cpu_events_find(identity.id, &events, &error))
        conclude_from(finding, &error);
    else
        conclude(finding, NULL, "CPU %d is %s (%s)", machine->cpu, events.name, identity.id);
}

static void check_pmu(const struct machine *machine, struct finding *finding)
{
    uint32_t type;

    if (pmu_of_cpu(machine->cpu, &type))
        try_counter(machine, NULL, finding);
    else
        conclude(finding,
                 "record on the target, or pass the PMU through to this virtual machine; "
                 "until then `record` uses the cache model",
                 "the kernel has none");
}

static void check_ddr(const struct machine *machine, struct finding *finding)
{
    struct word_list pmus = {0};
    struct rtfit_error names = {0};

    (void)machine;
    pmu_list(&pmus, &names);
    for (size_t i = 0; i < pmus.count; i++) {
        if (pmu_is_system_wide(pmus.items[i]))
            error_append(&names, "%s%s", *names.message ? ", " : "", pmus.items[i]);
    }
    word_list_release(&pmus);
    if (*names.message)
        conclude(finding, NULL, "%s", names.message);
    else
        conclude(finding, "optional: load the memory controller's PMU driver", "none");
}

static void check_perf(const struct machine *machine, struct finding *finding)
{
    struct counter counter = {.home_cpu = machine->cpu};
    struct rtfit_error error;

    if (!perf_counter_init(&counter, "page-faults", NULL, &error))
        conclude_from(finding, &error);
    else if (!counter.counts_kernel)
        conclude(finding, "run as root, or 'sysctl kernel.perf_event_paranoid=1'",
                 "allowed in user mode only, so counts leave out the kernel");
    else
        conclude(finding, NULL, "allowed, in user and kernel mode");
}

static void check_model(const struct machine *machine, struct finding *finding)
{
    try_counter(machine, "model", finding);
}

static void check_foreign(const struct machine *machine, struct finding *finding)
{
    struct rtfit_error error;
    char path[PATH_MAX];

    (void)machine;
    if (find_executable("qemu-aarch64", path, &error))
        conclude(finding, NULL, "%s", path);
    else
        conclude(finding, "install qemu-user", "qemu-aarch64 is not on PATH");
}

static void check_realtime(const struct machine *machine, struct finding *finding)
{
    (void)machine;
    if (realtime_is_allowed())
        conclude(finding, NULL, "allowed");
    else
        conclude(finding, "run as root or with CAP_SYS_NICE, or raise ulimit -r", "denied");
}

static void check_regulator(const struct machine *machine, struct finding *finding)
{
    struct counter counter = {.home_cpu = machine->cpu};
    struct rtfit_error error;

    if (perf_counter_init(&counter, "page-faults", NULL, &error) &&
        throttle_is_possible(&counter, machine->cpu, &error))
        conclude(finding, NULL, "a throttle thread holds a budget exactly");
    else
        conclude(finding, "run as root, or with CAP_SYS_NICE and CAP_PERFMON",
                 "signals only, so limits are approximate");
}

static void check_enforcers(const struct machine *machine, struct finding *finding)
{
    struct rtfit_error offered = {0};
    struct rtfit_error lacking = {0};
    struct rtfit_error remedy = {0};
    bool limits_cpus = false;

    (void)machine;
    for (const struct enforcer *const *row = enforcers; *row; row++) {
        struct rtfit_error why_not;

        if (!(*row)->probe)
            continue;
        bool ok = (*row)->probe("", &why_not);
        struct rtfit_error *list = ok ? &offered : &lacking;

        error_append(list, "%s%s", *list->message ? ", " : "", (*row)->name);
        limits_cpus |= ok && (*row)->limit_cpus;
        if (!ok && *row == &regulator_enforcer)
            remedy = why_not;
    }
    conclude(finding, limits_cpus ? NULL : remedy.message, "%s; not %s", offered.message,
             lacking.message);
}

static void check_spare_cpu(const struct machine *machine, struct finding *finding)
{
    if (machine->placement.shared)
        conclude(finding, "give rtfit a second CPU", "none, so sampling slows the program");
    else
        conclude(finding, NULL, "CPU %s", cpus_format(&machine->placement.own).text);
}

static void check_clock(const struct machine *machine, struct finding *finding)
{
    char governor[64];
    char lowest[32];
    char highest[32];

    cpufreq_read(machine->cpu, "scaling_min_freq", lowest, sizeof(lowest));
    cpufreq_read(machine->cpu, "scaling_max_freq", highest, sizeof(highest));
    if (!cpufreq_read(machine->cpu, "scaling_governor", governor, sizeof(governor)))
        conclude(finding, NULL, "this kernel does not scale it");
    else if (strcmp(governor, "performance") == 0 || strcmp(lowest, highest) == 0)
        conclude(finding, NULL, "fixed at %s kHz", highest);
    else
        conclude(finding, "'cpupower frequency-set -g performance', or jetson_clocks",
                 "the %s governor varies it, and run times with it", governor);
}

static void check_hooks(const struct machine *machine, struct finding *finding)
{
    struct trace_options options = {0};
    struct tracer *tracer = NULL;
    struct rtfit_error error;

    (void)machine;
    if (tracer_open(&options, &tracer, &error))
        conclude(finding, NULL, "found");
    else
        conclude_from(finding, &error);
    tracer_close(tracer);
}

/* A loader is of use only with a driver, which `drivers` matches, where it is given. */
static void check_library(const char *library, const char *drivers, const char *remedy,
                          struct finding *finding)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    glob_t found = {0};

    if (!handle)
        conclude(finding, remedy, "no %s", library);
    else if (drivers && glob(drivers, GLOB_BRACE, NULL, &found) != 0)
        conclude(finding, remedy, "%s, with no driver", library);
    else
        conclude(finding, NULL, "%s", library);
    globfree(&found);
    if (handle)
        dlclose(handle);
}

static void check_cuda(const struct machine *machine, struct finding *finding)
{
    (void)machine;
    check_library("libcuda.so.1", NULL, "only for CUDA programs: install NVIDIA's driver", finding);
}

static void check_opencl(const struct machine *machine, struct finding *finding)
{
    (void)machine;
    check_library("libOpenCL.so.1", "/etc/OpenCL/vendors/*.icd",
                  "only for OpenCL programs: install the vendor's driver, or pocl-opencl-icd",
                  finding);
}

static void check_vulkan(const struct machine *machine, struct finding *finding)
{
    (void)machine;
    check_library("libvulkan.so.1", "{/etc,/usr/share}/vulkan/icd.d/*.json",
                  "only for Vulkan programs: install the vendor's driver, or mesa-vulkan-drivers",
                  finding);
}

void doctor_examine(struct finding findings[DOCTOR_CHECKS])
{
    static const struct {
        const char *id;
        const char *title;
        void (*check)(const struct machine *machine, struct finding *finding);
    } checks[DOCTOR_CHECKS] = {
        {"cpu", "core", check_cpu},
        {"perf_events", "perf events", check_perf},
        {"pmu", "hardware PMU", check_pmu},
        {"uncore", "DDR and uncore PMUs", check_ddr},
        {"cache_model", "cache model", check_model},
        {"aarch64_model", "aarch64 programs", check_foreign},
        {"sched_fifo", "SCHED_FIFO", check_realtime},
        {"regulator", "regulator", check_regulator},
        {"enforcers", "enforcers for apply", check_enforcers},
        {"spare_cpu", "CPU for the sampler", check_spare_cpu},
        {"cpu_clock", "CPU clock", check_clock},
        {"hooks", "allocation hooks", check_hooks},
        {"cuda", "CUDA", check_cuda},
        {"opencl", "OpenCL", check_opencl},
        {"vulkan", "Vulkan", check_vulkan},
    };
    struct machine machine = {0};
    struct rtfit_error ignored;

    placement_choose(NULL, true, &machine.placement, &ignored);
    machine.cpu = cpus_next(&machine.placement.measured, -1);
    for (size_t i = 0; i < DOCTOR_CHECKS; i++) {
        findings[i] = (struct finding){checks[i].id, checks[i].title};
        checks[i].check(&machine, &findings[i]);
    }
}
