/* A bare core that starts the sampler on another, and then plays both DDR controllers. */
#include "../../firmware/ring.h"
#include "s32v234.h"

#define PSCI_CPU_ON 0xc4000003

_Noreturn void image_main(uint64_t base);

static void start_sampler(void)
{
#ifdef __aarch64__
    register uint64_t function __asm__("x0") = PSCI_CPU_ON;
    register uint64_t core __asm__("x1") = 1;
    register uint64_t entry __asm__("x2") = SAMPLER_IMAGE;

    __asm__ volatile("hvc #0" : "+r"(function), "+r"(core), "+r"(entry) : : "x3", "memory");
#endif
}

static void play_round(uint64_t address)
{
    volatile struct profiling *controller = (struct profiling *)(address + PROFILING_OFFSET);

    controller->cycles += controller->control == ENABLED;
    if (counts_master(controller, CPU_ID)) {
        controller->read_bytes += CPU_READ_BYTES;
        controller->written_bytes += CPU_WRITTEN_BYTES;
    }
    if (counts_master(controller, OTHER_ID))
        controller->read_bytes += OTHER_READ_BYTES;
}

/* An emulated core keeps no pace, so the traffic waits until the sampler has had a look. */
static void await_samples(void)
{
    volatile struct ring *ring = (struct ring *)SAMPLER_RING;
    uint64_t until = ring_load(&ring->head) + 2;

    while (ring_load(&ring->running) && ring_load(&ring->head) < until)
        continue;
}

void image_main(uint64_t base)
{
    volatile uint64_t *bell = (uint64_t *)BELL;

    (void)base;
    start_sampler();
    for (;;) {
        while (!ring_load(bell))
            continue;
        for (int round = 0; round < ROUNDS; round++) {
            play_round(FIRST_CONTROLLER);
            play_round(SECOND_CONTROLLER);
            await_samples();
        }
        ring_store(bell, 0);
    }
}
