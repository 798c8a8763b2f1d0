/* Calls whose device function sends records. The site's tag says which counters hold its sender. */
#ifndef GPU_RUNTIME_SENDERS_H
#define GPU_RUNTIME_SENDERS_H

#include <rtfit/gpu_rewrite.h>

#define SENDER_TAG (UINT32_C(1) << 31)

static inline bool probe_is_sender(const struct rtfit_probe *probe)
{
    return probe->kind == RTFIT_PROBE_CALL && (probe->site.tag & SENDER_TAG);
}

static inline uint32_t sender_counter(const struct rtfit_probe *probe)
{
    return probe->site.tag & ~SENDER_TAG;
}

#endif
