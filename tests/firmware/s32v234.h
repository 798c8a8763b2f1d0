/* What the stand-ins for the S32V234's DDR controllers know of them, apart from rtfit's map. */
#ifndef FIRMWARE_S32V234_H
#define FIRMWARE_S32V234_H

#include <stdint.h>

#define FIRST_CONTROLLER 0x40036000
#define SECOND_CONTROLLER 0x400A2000
#define PROFILING_OFFSET 0x410
#define ENABLED 1

struct profiling {
    uint32_t control;
    uint32_t filter;
    uint32_t cycles;
    uint32_t busy_cycles;
    uint32_t reads;
    uint32_t writes;
    uint32_t read_bytes;
    uint32_t written_bytes;
};

#define CPU_ID 0x2008
#define OTHER_ID 0x4001

static inline int counts_master(const volatile struct profiling *controller, uint32_t id)
{
    uint32_t filter = controller->filter;

    return controller->control == ENABLED && (id & filter >> 16) == (filter & 0xffff);
}

/* The emulated machine. Its RAM has the controllers' addresses in it. */
#define RAM 0x40000000
#define SAMPLER_IMAGE 0x40200000
#define SAMPLER_RING 0x40400000
#define PLAYER_IMAGE 0x40600000
/* A word that asks the player for its traffic, and that the player clears. */
#define BELL 0x40100000
/* In each round, on each controller: what the CPUs read and write, and what another master reads.
 */
#define ROUNDS 10
#define CPU_READ_BYTES (UINT32_C(1) << 30)
#define CPU_WRITTEN_BYTES (UINT32_C(1) << 20)
#define OTHER_READ_BYTES (UINT32_C(1) << 29)

#endif
