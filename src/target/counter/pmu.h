/* The PMUs that the kernel describes in sysfs. */
#ifndef TARGET_COUNTER_PMU_H
#define TARGET_COUNTER_PMU_H

#include "base/word_list.h"
#include "target/counter/perf_event.h"

/* Where they are described. Tests point it at a tree of their own. */
extern const char *pmu_root;

/* The names of all PMUs, sorted. */
bool pmu_list(struct word_list *names, struct rtfit_error *error);
/* It counts for the whole machine, as uncore and DDR PMUs do. */
bool pmu_is_system_wide(const char *pmu);
bool pmu_has_event(const char *pmu, const char *event_name);

/* The PMU of `cpu`'s own core. False where the kernel has none for it. */
bool pmu_of_cpu(int cpu, uint32_t *type);

/* `attr`, with a raw or generic hardware event directed to the PMU of that kind of core. */
struct perf_event_attr pmu_direct(struct perf_event_attr attr, int cpu);

/* Encodes pmu/terms/. A name without its number, like uncore_imc, stands for all its instances. */
bool pmu_encode(const char *pmu, const char *terms, struct perf_event *event,
                struct rtfit_error *error);

#endif
