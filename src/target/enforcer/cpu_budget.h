/* A CPU's budget in an enforcer's own units, and whether the plan survives the rounding. */
#ifndef TARGET_ENFORCER_CPU_BUDGET_H
#define TARGET_ENFORCER_CPU_BUDGET_H

#include "target/enforcer/preparation.h"

/* What MemGuard and Jailhouse count. */
#define HARDWARE_LINE_BYTES 64

/* NOT_RECORDED for writes that are not regulated. */
uint64_t planned_events(const struct plan_cpu *cpu, enum channel channel);
/* Its reads and writes together, in bytes a second. */
uint64_t planned_traffic(const struct plan *plan, const struct plan_cpu *cpu);
/* NULL where no CPU has a budget for writes. */
const struct plan_cpu *first_write_budget(const struct plan *plan);
/* For `what`, which limits only reads. */
bool check_no_write_budget(const struct preparation *work, const char *what,
                           struct rtfit_error *error);
/* The fewest reads, or writes, in each period with which the CPU's tasks meet their deadlines. */
uint64_t needed_events(const struct plan_cpu *cpu, enum channel channel);

/*
 * For a budget that comes to `granted` where the plan has `planned`, in any one unit. Less must
 * still meet the deadlines. More must fit below saturation, and is booked in the change.
 */
bool accept_rounding(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                     uint64_t planned, uint64_t granted, struct rtfit_error *error);

/*
 * `planned` as a whole number of `step`s: rounded down if the plan allows that, else up. `least`
 * and `most` bound the number.
 */
bool round_to_steps(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                    uint64_t planned, uint64_t step, uint64_t least, uint64_t most, uint64_t *steps,
                    struct rtfit_error *error);

/* The budget in events of `event_bytes`, of which the enforcer takes up to `most`. */
bool budget_in_events(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                      uint64_t event_bytes, uint64_t most, uint64_t *events,
                      struct rtfit_error *error);
/* The limit that those events make. */
struct enforced_limit limit_of_events(const struct preparation *work, const struct plan_cpu *cpu,
                                      enum channel channel, uint64_t event_bytes, uint64_t events);

/* Refuses a plan whose budgets are not of memory traffic. */
bool check_counts_traffic(const struct preparation *work, struct rtfit_error *error);
/* The number of the plan's event, where that is a raw one such as r17, or NOT_RECORDED. */
uint64_t planned_raw_event(const struct plan *plan, enum channel channel);
/*
 * For an enforcer that counts the raw event `counted`, which may be NOT_RECORDED. Refuses another
 * raw event, with `remedy`, and gives the traffic that one of the enforcer's events stands for.
 */
bool match_event(struct preparation *work, enum channel channel, uint64_t counted,
                 const char *remedy, uint64_t *event_bytes, struct rtfit_error *error);

#endif
