/* Each master's share of the DRAM, and levels that are scaled to fit below saturation. */
#ifndef PLAN_DRAM_H
#define PLAN_DRAM_H

#include "plan/resources.h"

struct dram_load {
    uint64_t bytes_per_s;
    /* Rounded up. */
    uint64_t utilization_ppm;
};

struct dram_load dram_load_at(const struct resources *resources, const struct resource *resource,
                              uint64_t level);
struct dram_load dram_load_of_fixed(const struct system *system, const struct fixed_master *master);
/* What the model has with no traffic at all, and what it may be wrong by. */
uint64_t dram_base_ppm(const struct resources *resources);
uint64_t dram_fit_error_ppm(const struct board *board);

/* All of those, at the present levels. */
uint64_t dram_utilization_ppm(const struct resources *resources);

/* About what one more level of the resource adds. */
double dram_price(const struct resources *resources, const struct resource *resource);

/*
 * Multiplies the levels of those resources by the largest factor that keeps the DRAM under
 * saturation. Where none does, it leaves them at their lowest and `fits` false.
 */
bool dram_scale_to_fit(struct resources *resources, const struct indexes *scaled, bool *fits,
                       struct rtfit_error *error);

#endif
