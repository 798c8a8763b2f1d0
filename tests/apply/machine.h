/* A machine for `apply` to work on: files under root/, and the stand-ins behind them. */
#ifndef APPLY_MACHINE_H
#define APPLY_MACHINE_H

#include "support/test.h"

/* Every test goes through this, so that none can reach the real /sys or /dev/mem. */
#define APPLY                                              \
    "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 " \
    "LD_PRELOAD=$PROGRAMS/standin-kernel.so rtfit apply --root root "

#define MEMGUARD "root/sys/kernel/debug/memguard"
#define RESCTRL "root/sys/fs/resctrl"
#define JOURNAL "root/run/rtfit/journal.json"

/* With 64-byte events in periods of 1 ms, so that 1000ev is 64,000,000 bytes a second. */
#define PLAN_HEAD                                                                            \
    "format: 1\nperiod: 1ms\nevent_size: 64B\nread_event: r17\nwrite_event: r18\nevidence: " \
    "measured\n"
#define TWO_CPUS                                                                     \
    "cpus:\n- {cpu: 0, budget: 3000ev, smallest_budget: 2000ev, utilization: 30%}\n" \
    "- {cpu: 2, role: best effort, budget: 1000ev, utilization: 10%}\n"              \
    "dram_utilization: 80%\nsaturation: 97%\n"
#define APEX(map)                                                                           \
    "accelerators:\n- {name: detector, qos: {device: apex0, map: " map ", clock: 512MHz,\n" \
    "   transfer: 128B, read: {rate: 40, burst: 16}, write: {rate: 9, burst: 2, peak: 5}}}\n"

/* Each begins with this: four CPUs and nothing else. */
void make_machine(void);
/* As the module is when it has just been loaded. */
void add_memguard(int cpu_count);
/* Its registers have bits set that are not ours. */
void add_s32v234(void);
/* "rt", "minerva" or "stock". Cell 0 has CPUs 0 to 2, and cell 1 has CPU 3. */
void add_jailhouse(const char *dialect);
/* "percent", "mib" or "amd", with two domains. */
void add_resctrl(const char *unit);

/* Writes plan.yaml: PLAN_HEAD, `body`, and that it holds. */
void write_plan(const char *body);

uint32_t register_at(uint64_t address);
void set_register(uint64_t address, uint32_t value);

/* Takes note of every setting of the machine, and later fails unless all is the same. */
void remember_machine(void);
void assert_machine_as_remembered(void);
/* The same, and that there is no journal. */
void assert_nothing_applied(void);

void assert_output(const char *command, const char *expected);

#endif
