/* The DDR sampler on a bare aarch64 core, such as a Jailhouse cell's. */
#include "../ddr_sampler.h"

#define BLOCK_SHIFT 21
#define GIB_SHIFT 30
#define ENTRIES 512
/* The ring is in the block after the image's. */
#define RING_OFFSET (UINT64_C(1) << BLOCK_SHIFT)

/* Descriptors of the translation tables. Attribute 0 is device memory, and 1 is cached. */
#define TABLE UINT64_C(3)
#define BLOCK (UINT64_C(1) | UINT64_C(1) << 10)
#define DEVICE_BLOCK (BLOCK | UINT64_C(3) << 53)
#define CACHED_BLOCK (BLOCK | UINT64_C(1) << 2 | UINT64_C(3) << 8)
#define ATTRIBUTES UINT64_C(0xff00)
/* 39-bit addresses in 4 KiB granules, uncached walks, no upper half, 40-bit physical addresses. */
#define TRANSLATION (UINT64_C(25) | UINT64_C(1) << 23 | UINT64_C(2) << 30 | UINT64_C(2) << 32)
#define MMU_AND_CACHES (UINT64_C(1) | UINT64_C(1) << 2 | UINT64_C(1) << 12)
#define WRITABLE_IS_NOT_EXECUTABLE (UINT64_C(1) << 19)

#define READ_REGISTER(name, value) __asm__ volatile("isb\n\tmrs %0, " #name : "=r"(value))
#define WRITE_REGISTER(name, value) \
    __asm__ volatile("msr " #name ", %0\n\tisb" ::"r"(value) : "memory")

_Noreturn void image_main(uint64_t base);

static _Alignas(4096) uint64_t gibibytes[ENTRIES];
static _Alignas(4096) uint64_t blocks[ENTRIES];

/*
 * With the MMU off every access to the stack would go to DRAM, and be counted. So the image's own
 * block is cached. All else stays device memory: the registers, and the ring, which rtfit maps
 * uncached too.
 */
static void cache_the_image(uint64_t base)
{
    uint64_t gibibyte = base >> GIB_SHIFT;
    uint64_t control;

    for (uint64_t i = 0; i < ENTRIES; i++) {
        uint64_t block = gibibyte << GIB_SHIFT | i << BLOCK_SHIFT;

        gibibytes[i] = i == gibibyte ? (uintptr_t)blocks | TABLE : i << GIB_SHIFT | DEVICE_BLOCK;
        blocks[i] = block | (block == base ? CACHED_BLOCK : DEVICE_BLOCK);
    }
    __asm__ volatile("dsb sy\n\ttlbi vmalle1\n\tdsb sy" ::: "memory");
    WRITE_REGISTER(mair_el1, ATTRIBUTES);
    WRITE_REGISTER(tcr_el1, TRANSLATION);
    WRITE_REGISTER(ttbr0_el1, gibibytes);
    READ_REGISTER(sctlr_el1, control);
    WRITE_REGISTER(sctlr_el1, (control | MMU_AND_CACHES) & ~WRITABLE_IS_NOT_EXECUTABLE);
}

static uint64_t read_timer(void)
{
    uint64_t ticks;

    READ_REGISTER(cntvct_el0, ticks);
    return ticks;
}

void image_main(uint64_t base)
{
    struct ddr_sampler sampler;
    uint64_t ticks_per_s;

    cache_the_image(base);
    READ_REGISTER(cntfrq_el0, ticks_per_s);
    ddr_sampler_init(&sampler, (struct ring *)(base + RING_OFFSET), read_timer, ticks_per_s);
    for (;;) {
        uint64_t next = ddr_sampler_step(&sampler);

        while (read_timer() < next)
            continue;
    }
}
