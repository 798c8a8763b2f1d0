/* Event names, against a made-up sysfs and the encodings in perf_event_open(2). */
#include "support/test.h"

#include <stdlib.h>

#include "target/counter/cpu_events.h"
#include "target/counter/pmu.h"
#include "target/machine.h"

static int make_sysfs(void **state)
{
    if (test_enter_scratch(state) != 0)
        return -1;
    pmu_root = "pmus";
    return run_command("put() { mkdir -p \"pmus/$(dirname $1)\"; echo \"$2\" >\"pmus/$1\"; }\n"
                       "for n in 0 1; do i=uncore_imc_$n; put $i/type 2$n; put $i/cpumask 0,8\n"
                       "  put $i/format/event config:0-7; put $i/format/umask config:8-15\n"
                       "  put $i/events/cas_count_read event=0x04,umask=0x03; put "
                       "$i/events/cas_count_read.unit MiB\n"
                       "  put $i/events/cas_count_read.scale 6.103515625e-5; done\n"
                       "put uncore_imc_free_running_0/type 29\n"
                       "put amd_df/type 30; put amd_df/cpumask 0; put amd_df/format/event "
                       "config:0-7,32-35\n"
                       "put imx8_ddr0/type 31; put imx8_ddr0/cpumask 0; put imx8_ddr0/format/event "
                       "config:0-7\n"
                       "put imx8_ddr0/format/axi_id config1:0-15; put imx8_ddr0/format/axi_mask "
                       "config1:16-31\n"
                       "put imx8_ddr0/events/axid-read event=0x41\n"
                       "for core in 'a53 8 0-3' 'a72 9 4-5'; do set -- $core; i=armv8_cortex_$1\n"
                       "  put $i/type $2; put $i/cpus $3; put $i/format/event config:0-15\n"
                       "  put $i/events/l2d_cache_refill event=0x0017; done")
        .status;
}

static struct perf_event parse(const char *name)
{
    struct perf_event event;
    struct rtfit_error error;

    assert_ok(perf_event_parse(name, &event, &error), error);
    return event;
}

static void each_way_of_naming_an_event_gives_its_encoding(void **state)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
        uint64_t config1;
        size_t instances;
    } cases[] = {
        {"cache-misses", 0, 3},
        {"page-faults", 1, 2},
        {"LLC-load-misses", 3, 0x10002},
        {"dTLB-stores", 3, 0x103},
        {"r17", 4, 0x17},
        {"0x2a", 4, 0x2a},
        {"r100004865:u", 4, 0x100004865},
        {"l2d_cache_refill", 4, 0x17},
        {"armv8_cortex_a72/l2d_cache_refill/", 9, 0x17},
        {"mem:0x1000/8:w", 5, 0, 0x1000},
        {"uncore_imc_1/cas_count_read/", 21, 0x304, 0, 2},
        {"uncore_imc/cas_count_read/", 21, 0x304, 0, 4},
        {"cas_count_read", 21, 0x304, 0, 4},
        {"amd_df/event=0x1c7/", 30, 0x1000000c7, 0, 1},
        {"imx8_ddr0/axid-read,axi_id=0x12,axi_mask=0xf/", 31, 0x41, 0xf0012, 1},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct perf_event event = parse(cases[i].name);

        if (event.attr.type != cases[i].type || event.attr.config != cases[i].config ||
            event.attr.config1 != cases[i].config1 || event.instance_count != cases[i].instances)
            test_fail("%s: type %u, config %llx, config1 %llx, %zu instances", cases[i].name,
                      event.attr.type, event.attr.config, event.attr.config1, event.instance_count);
    }
    assert_int_equal(parse("cas_count_read").event_bytes, 64);
    assert_true(parse("r17:u").attr.exclude_kernel);
    assert_true(parse("armv8_cortex_a53/event=0x17/k").attr.exclude_user);
}

static void a_makers_name_is_found_for_its_cpu(void **state)
{
    (void)state;
#ifdef __x86_64__
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    assert_int_equal(parse("longest_lat_cache.miss").attr.config & 0xffff, 0x412e);
    unsetenv("LIBPFM_FORCE_PMU");
#else
    test_skip("libpfm has Intel's names only on x86-64");
#endif
}

static void a_raw_event_goes_to_the_pmu_of_the_measured_core(void **state)
{
    (void)state;
    assert_int_equal(pmu_direct(parse("r17").attr, 3).type, 8);
    assert_int_equal(pmu_direct(parse("r17").attr, 4).type, 9);
}

static void a_wrong_name_is_refused_with_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"cache-mises", "no such event"},
        {"ddr/read/", "no PMU named ddr; it has amd_df,"},
        {"imx8_ddr0/reed/", "no event or term named reed"},
        {"imx8_ddr0/event=0x100/", "does not fit its bits"},
        {"imx8_ddr0/event=many/", "not a number"},
        {"imx8_ddr0/axid-read", "must end with a slash"},
    };
    struct perf_event event;
    struct rtfit_error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(perf_event_parse(cases[i][0], &event, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static void each_core_gets_its_own_events(void **state)
{
    static const char *const cases[][4] = {
        {"CPU implementer\t: 0x41\nCPU part\t: 0xd03", "Cortex-A53", "r17", "r18"},
        {"CPU implementer\t: 0x41\nCPU part\t: 0xd07", "Cortex-A57", "r17", "r18"},
        {"CPU implementer\t: 0x41\nCPU part\t: 0xd08", "Cortex-A72", "r17", "r18"},
        {"CPU implementer\t: 0x41\nCPU part\t: 0xd0b", "Cortex-A76", "r2a", ""},
        {"CPU implementer\t: 0x41\nCPU part\t: 0xd42", "Cortex-A78", "r60", "r61"},
        {"CPU implementer\t: 0x4e\nCPU part\t: 0x004", "another ARM core", "r17", "r18"},
        {"vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 85", "Intel", "r412e", ""},
        {"vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1", "AMD Zen 3 or 4", "r4844",
         ""},
        {"", "another CPU", "cache-misses", ""},
    };
    struct cpu_events events;
    struct rtfit_error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_status(0,
                      "printf 'processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd05\n\n"
                      "processor\t: 1\n%s\n' >cpuinfo",
                      cases[i][0]);
        assert_ok(cpu_events_find(cpu_identify("cpuinfo", 1).id, &events, &error), error);
        assert_string_equal(events.name, cases[i][1]);
        assert_string_equal(events.reads, cases[i][2]);
        assert_string_equal(events.writes, cases[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_of_naming_an_event_gives_its_encoding),
        cmocka_unit_test(a_makers_name_is_found_for_its_cpu),
        cmocka_unit_test(a_raw_event_goes_to_the_pmu_of_the_measured_core),
        cmocka_unit_test(a_wrong_name_is_refused_with_the_cause),
        cmocka_unit_test(each_core_gets_its_own_events),
    };

    return cmocka_run_group_tests(tests, make_sysfs, test_leave_scratch);
}
