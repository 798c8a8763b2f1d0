#include "privilege.h"

#include "support/test.h"

#include <sched.h>

void test_needs_perf_events(void)
{
    if (run_command("perf stat -e page-faults:k true").status != 0)
        test_skip("this user is denied perf events in kernel mode");
}

void test_needs_throttle(void)
{
    if (run_command("chrt -f 99 true && perf stat -a -e page-faults true").status != 0)
        test_skip("this user is denied SCHED_FIFO or perf events on a whole CPU");
}

void test_needs_two_cpus(void)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0 || !CPU_ISSET(0, &cpus) ||
        !CPU_ISSET(1, &cpus))
        test_skip("CPUs 0 and 1 are not both available");
}

void test_needs_mount_namespace(void)
{
    if (run_command("mkdir -p pmus && " WITH_FAKE_PMUS "true").status != 0)
        test_skip("this user cannot mount in a namespace of its own");
}

void test_share_build(void)
{
    expect_status(0,
                  "test -d shared || { mkdir shared && cp -r '%s/rtfit' '%s/lib' " WORKLOAD
                  " shared && chmod -R a+rX shared; }",
                  BUILD_DIR, BUILD_DIR);
}
