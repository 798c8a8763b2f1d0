/* A probe reads the clock in a loop, and adds up the gaps: once regulated and once not. */
#include "target/regulator/overhead.h"

#include <sys/mman.h>

#include "target/priority.h"
#include "target/program.h"

#define WINDOWS 40
/* Windows that were lost to other work are tried again, up to this many in all. */
#define MAX_WINDOWS 400
/* Shorter than this is the loop itself; longer than half a window is another task. */
#define MIN_GAP_NS 500

static void probe(void *median_ns)
{
    uint64_t lost_ns[WINDOWS];
    size_t count = 0;

    /* Other tasks would hide the regulator's gaps in their own. The spin is at most 0.4 s. */
    priority_raise();
    for (size_t window = 0; window < MAX_WINDOWS && count < WINDOWS; window++) {
        uint64_t last_ns = clock_now_ns();
        uint64_t end_ns = last_ns + DEFAULT_PERIOD_NS;

        lost_ns[count] = 0;
        while (last_ns < end_ns) {
            uint64_t now_ns = clock_now_ns();

            if (now_ns - last_ns > MIN_GAP_NS)
                lost_ns[count] += now_ns - last_ns;
            last_ns = now_ns;
        }
        count += lost_ns[count] < DEFAULT_PERIOD_NS / 2;
    }
    *(uint64_t *)median_ns = count == WINDOWS ? median_u64(lost_ns, count) : NOT_RECORDED;
}

static bool run_unregulated(const struct launch *launch, struct rtfit_error *error)
{
    struct program program = {0};
    bool ok = program_prepare(launch, &program, error) && program_run_to_end(&program, error);

    program_close(&program);
    return ok;
}

bool measure_overhead(struct counter *counter, const struct placement *placement,
                      enum regulator_method *method, uint64_t *time_ns, struct rtfit_error *error)
{
    struct regulator_setup setup = {
        counter, placement, {DEFAULT_PERIOD_NS, {INT32_MAX, UNLIMITED_EVENTS}}, METHOD_BEST};
    uint64_t *lost_ns =
        mmap(NULL, 2 * sizeof(*lost_ns), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct launch launch = {
        .invocation = {(char *[]){"the overhead probe", NULL}, &placement->measured},
        .function = probe,
        .context = lost_ns,
    };
    struct regulated_run run;
    struct rtfit_error why_not;

    if (lost_ns == MAP_FAILED)
        return FAIL_NO_MEMORY(error);
    lost_ns[0] = NOT_RECORDED;
    lost_ns[1] = NOT_RECORDED;
    bool ok = regulator_check(&setup, &why_not, error) && run_unregulated(&launch, error);

    /* A recording is still of use where the regulator does not work, as with a shared counter. */
    launch.context = &lost_ns[1];
    if (ok && !regulator_run(&setup, &launch, &run, &why_not))
        lost_ns[1] = NOT_RECORDED;
    *method = setup.method;
    *time_ns = max_u64(lost_ns[0], lost_ns[1]) == NOT_RECORDED ? NOT_RECORDED
                                                               : excess_u64(lost_ns[1], lost_ns[0]);
    munmap(lost_ns, 2 * sizeof(*lost_ns));
    return ok;
}
