/*
 * Which registers are in use at each instruction of a function. Every answer errs on one side: a
 * register may be called live or pending when it is not, and never the other way round.
 *
 * Two things are left to the caller. A result of fixed latency, which only stall counts cover, is
 * not pending. Nor is anything at the start of a function, because the compiler waits for every
 * scoreboard before it calls one that is compiled apart.
 */
#ifndef RTFIT_LIVENESS_H
#define RTFIT_LIVENESS_H

#include <rtfit/flow.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rtfit_liveness;

/* It lives as long as its analysis, and may gain members. */
struct rtfit_liveness_point {
    /* Those whose value the thread may still read, before the instruction and after it. */
    struct rtfit_sass_registers live_before;
    struct rtfit_sass_registers live_after;
    /*
     * Those that an earlier asynchronous instruction may have yet to read, or yet to write, when
     * this one is reached and before it has waited for any scoreboard.
     */
    struct rtfit_sass_registers pending_reads;
    struct rtfit_sass_registers pending_writes;
};

/* The flow must outlive the analysis. */
RTFIT_API bool rtfit_liveness_open(const struct rtfit_flow *flow, struct rtfit_liveness **liveness,
                                   struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_liveness_close(struct rtfit_liveness *liveness);

/* For the instruction at an offset, or NULL past the end of the code. */
RTFIT_API const struct rtfit_liveness_point *
rtfit_liveness_find(const struct rtfit_liveness *liveness, uint32_t offset);

/*
 * What code inserted before an instruction must leave as it is: all that is live or pending, and
 * of the registers that a warp shares, all that its threads on other paths may need.
 */
RTFIT_API void rtfit_liveness_in_use(const struct rtfit_liveness *liveness, uint32_t offset,
                                     struct rtfit_sass_registers *in_use);

#ifdef __cplusplus
}
#endif

#endif
