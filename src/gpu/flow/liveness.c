/* Opens and closes a liveness analysis: see rtfit/liveness.h. */
#include "gpu/flow/liveness.h"

#include <stdlib.h>

/* A kernel has its own count of registers, unless it asks for more as it runs. */
static struct rtfit_sass_registers existing_registers(const struct rtfit_liveness *liveness)
{
    const struct rtfit_flow_info *info = &liveness->flow->info;
    struct rtfit_sass_registers existing = set_of_everything();

    if (!info->function->is_kernel || rtfit_cubin_info(info->function->cubin)->relocatable)
        return existing;
    for (int i = 0; i < GENERAL_WORDS; i++)
        existing.general[i] = 0;
    for (unsigned number = 0; number < info->function->registers; number++)
        set_add_general(&existing, number);
    for (size_t i = 0; i < info->instruction_count; i++) {
        set_add(&existing, &liveness->effects[i].reads);
        set_add(&existing, &liveness->effects[i].writes);
    }
    return existing;
}

static void add_in_use(struct rtfit_sass_registers *set, const struct rtfit_liveness_point *point)
{
    set_add(set, &point->live_before);
    set_add(set, &point->pending_reads);
    set_add(set, &point->pending_writes);
}

/* While some threads of a warp are here, the others may be anywhere. */
static struct rtfit_sass_registers shared_registers(const struct rtfit_liveness *liveness)
{
    struct rtfit_sass_registers anywhere = {0};

    for (size_t i = 0; i < liveness->flow->info.instruction_count; i++) {
        if (liveness->flow->blocks.items[liveness->flow->block_of[i]].reachable)
            add_in_use(&anywhere, &liveness->points[i]);
    }
    return (struct rtfit_sass_registers){
        .uniform = anywhere.uniform,
        .uniform_predicates = anywhere.uniform_predicates,
        .barriers = anywhere.barriers,
    };
}

static bool analyse(struct rtfit_liveness *liveness, struct rtfit_error *error)
{
    const struct rtfit_flow *flow = liveness->flow;
    size_t count = flow->info.instruction_count;

    liveness->effects = calloc(count + 1, sizeof(*liveness->effects));
    liveness->points = calloc(count + 1, sizeof(*liveness->points));
    if (!liveness->effects || !liveness->points)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        struct effects *effects = &liveness->effects[i];

        rtfit_sass_effects(&flow->instructions[i], &effects->reads, &effects->writes);
    }
    liveness->existing = existing_registers(liveness);
    if (!liveness_find_live(liveness, error) || !liveness_find_pending(liveness, error))
        return false;
    liveness->shared = shared_registers(liveness);
    return true;
}

bool rtfit_liveness_open(const struct rtfit_flow *flow, struct rtfit_liveness **liveness,
                         struct rtfit_error *error)
{
    *liveness = calloc(1, sizeof(**liveness));
    if (!*liveness)
        return FAIL_NO_MEMORY(error);
    (*liveness)->flow = flow;
    if (analyse(*liveness, error))
        return true;
    rtfit_liveness_close(*liveness);
    *liveness = NULL;
    return false;
}

void rtfit_liveness_close(struct rtfit_liveness *liveness)
{
    if (!liveness)
        return;
    free(liveness->effects);
    free(liveness->points);
    free(liveness);
}

const struct rtfit_liveness_point *rtfit_liveness_find(const struct rtfit_liveness *liveness,
                                                       uint32_t offset)
{
    size_t index = offset / INSTRUCTION_BYTES;

    return index < liveness->flow->info.instruction_count ? &liveness->points[index] : NULL;
}

void rtfit_liveness_in_use(const struct rtfit_liveness *liveness, uint32_t offset,
                           struct rtfit_sass_registers *in_use)
{
    const struct rtfit_liveness_point *point = rtfit_liveness_find(liveness, offset);

    *in_use = point ? liveness->shared : set_of_everything();
    if (point)
        add_in_use(in_use, point);
}
