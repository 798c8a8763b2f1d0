/* What the tests of counters and regulation need of the machine. Each skips, with the reason. */
#ifndef TARGET_PRIVILEGE_H
#define TARGET_PRIVILEGE_H

#define WORKLOAD "$PROGRAMS/workload"
/* An rtfit and a workload that the other user can reach, once test_share_build has run. */
#define UNPRIVILEGED "$PROGRAMS/unprivileged shared/rtfit"
#define SHARED_WORKLOAD "shared/workload"
/* Runs what follows in a mount namespace of its own, whose PMUs are those of the folder pmus. */
#define WITH_FAKE_PMUS \
    "unshare -m sh -c 'mount --bind pmus /sys/bus/event_source/devices && exec \"$@\"' - "

void test_needs_perf_events(void);
void test_needs_throttle(void);
void test_needs_two_cpus(void);
void test_needs_mount_namespace(void);
void test_share_build(void);

#endif
