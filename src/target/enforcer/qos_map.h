/* Where a chip has its ARM QoS-301/400 regulators (models/qos/), and what a setting means. */
#ifndef TARGET_ENFORCER_QOS_MAP_H
#define TARGET_ENFORCER_QOS_MAP_H

#include "target/enforcer/preparation.h"

struct qos_port {
    /* Its name in the map, which is Jailhouse's too. Borrowed from the plan. */
    const char *device;
    /* NOT_RECORDED where the plan has neither a map nor an address. */
    uint64_t address;
    /* Only secure firmware may write its registers. */
    bool secure;
    /* What the chip's device tree is compatible with, or "". */
    char compatible[64];
};

/* Refuses a device that its map lacks, or that another accelerator has too. */
bool qos_find_port(const struct preparation *work, const struct plan_accelerator *accelerator,
                   struct qos_port *port, struct rtfit_error *error);

/* One channel's rate, burst and peak as one number, and that in words. 0 is off. */
uint64_t qos_pack(const struct plan_qos_channel *channel);
struct word qos_describe(uint64_t packed);

struct enforced_limit qos_limit(const struct preparation *work,
                                const struct plan_accelerator *accelerator, enum channel channel);

#endif
