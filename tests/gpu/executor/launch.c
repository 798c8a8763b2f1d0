/* Sets a launch up, and takes its blocks through a few multiprocessors. */
#include <stdlib.h>
#include <string.h>

#include "machine.h"

#define MULTIPROCESSORS 3
#define DEFAULT_STACK_BYTES 1024

/* What the driver puts in constant bank 0. */
enum {
    BLOCK_SHAPE_AT = 0x0,
    GRID_SHAPE_AT = 0xc,
    SHARED_WINDOW_AT = 0x18,
    LOCAL_WINDOW_AT = 0x20,
    STACK_TOP_AT = 0x28,
    DYNAMIC_SHARED_AT = 0x2c,
    AMPERE_DESCRIPTOR_AT = 0x118,
    HOPPER_DESCRIPTOR_AT = 0x208,
    DRIVER_BYTES = 0x210,
};

static uint64_t volume(const uint32_t shape[3])
{
    return (uint64_t)shape[0] * shape[1] * shape[2];
}

static void fill_bank_zero(const struct machine *machine, uint8_t *bank)
{
    const struct launch *launch = machine->launch;

    memcpy(bank + BLOCK_SHAPE_AT, launch->block, sizeof(launch->block));
    memcpy(bank + GRID_SHAPE_AT, launch->grid, sizeof(launch->grid));
    memcpy(bank + SHARED_WINDOW_AT, &(uint64_t){SHARED_WINDOW}, 8);
    memcpy(bank + LOCAL_WINDOW_AT, &(uint64_t){LOCAL_WINDOW}, 8);
    memcpy(bank + STACK_TOP_AT, &(uint32_t){STACK_TOP}, 4);
    memcpy(bank + DYNAMIC_SHARED_AT, &launch->dynamic_shared_bytes, 4);
    memcpy(bank + (machine->sm < 90 ? AMPERE_DESCRIPTOR_AT : HOPPER_DESCRIPTOR_AT),
           &(uint64_t){GLOBAL_DESCRIPTOR}, 8);
    if (launch->kernel->parameter_bytes)
        memcpy(bank + launch->kernel->parameter_base, launch->parameters,
               launch->kernel->parameter_bytes);
}

static bool set_banks(struct machine *machine, const struct routine *routine)
{
    const struct rtfit_cubin_function *kernel = routine->function;
    uint64_t bytes = routine->banks[0].bytes;

    for (size_t i = 1; i < RTFIT_CONSTANT_BANKS; i++)
        machine->banks[i] =
            routine->banks[i].bytes ? routine->banks[i] : machine->program->banks[i];
    if (kernel->parameter_base + kernel->parameter_bytes > bytes)
        return FAIL(machine->error, "the parameters of %s overrun constant bank 0", kernel->name);
    machine->banks[0] = (struct extent){0, bytes, calloc(1, bytes + DRIVER_BYTES)};
    if (!machine->banks[0].contents)
        return FAIL_NO_MEMORY(machine->error);
    fill_bank_zero(machine, machine->banks[0].contents);
    return true;
}

static bool allocate_block(struct machine *machine, struct block *block)
{
    block->shared = malloc(machine->shared_bytes + 1);
    block->warps = calloc(machine->warps_per_block, sizeof(struct warp));
    if (!block->shared || !block->warps)
        return FAIL_NO_MEMORY(machine->error);
    for (unsigned i = 0; i < machine->warps_per_block; i++) {
        struct warp *warp = &block->warps[i];

        warp->machine = machine;
        warp->block = block;
        warp->index = i;
        warp->local = malloc(LANES * machine->local_bytes + 1);
        if (!warp->local)
            return FAIL_NO_MEMORY(machine->error);
    }
    return true;
}

/* Just what it declares, unless it may recurse, which leaves it to the driver's default. */
static uint64_t stack_bytes(const struct rtfit_cubin_function *kernel)
{
    bool too_little = kernel->subroutine_count > 0 && kernel->local_bytes < DEFAULT_STACK_BYTES;

    return too_little || kernel->local_bytes == RTFIT_SIZE_UNKNOWN ? DEFAULT_STACK_BYTES
                                                                   : kernel->local_bytes;
}

static bool set_up(struct machine *machine)
{
    const struct launch *launch = machine->launch;
    const struct routine *routine = &machine->program->routines[launch->kernel->index];
    size_t resident = launch->cooperative ? volume(launch->grid) : MULTIPROCESSORS;

    machine->sm = rtfit_cubin_info(machine->program->cubin)->sm;
    machine->shared_bytes = routine->shared_bytes + launch->dynamic_shared_bytes;
    machine->local_bytes = stack_bytes(launch->kernel);
    machine->warps_per_block = (unsigned)(volume(launch->block) + LANES - 1) / LANES;
    machine->blocks = calloc(resident, sizeof(struct block));
    if (!machine->blocks)
        return FAIL_NO_MEMORY(machine->error);
    while (machine->resident_blocks < resident) {
        if (!allocate_block(machine, &machine->blocks[machine->resident_blocks++]))
            return false;
    }
    return set_banks(machine, routine);
}

static void tear_down(struct machine *machine)
{
    for (size_t i = 0; i < machine->resident_blocks; i++) {
        struct block *block = &machine->blocks[i];

        for (unsigned k = 0; block->warps && k < machine->warps_per_block; k++) {
            free(block->warps[k].local);
            free(block->warps[k].flights.items);
            free(block->warps[k].copies.items);
        }
        free(block->warps);
        free(block->shared);
    }
    free(machine->blocks);
    free(machine->banks[0].contents);
}

static void start_block(const struct machine *machine, struct block *block, uint64_t number)
{
    const uint32_t *grid = machine->launch->grid;

    block->position[0] = (uint32_t)(number % grid[0]);
    block->position[1] = (uint32_t)(number / grid[0] % grid[1]);
    block->position[2] = (uint32_t)(number / grid[0] / grid[1]);
    block->alive_threads = (uint32_t)volume(machine->launch->block);
    memset(block->barriers, 0, sizeof(block->barriers));
    memset(block->shared, (uint8_t)POISON, machine->shared_bytes);
    for (unsigned i = 0; i < machine->warps_per_block; i++) {
        uint32_t rest = block->alive_threads - i * LANES;

        warp_start(&block->warps[i], rest >= LANES ? UINT32_MAX : (1U << rest) - 1);
    }
}

/* Gives each warp a time slice. Only a block's own threads can free those that wait. */
static void run_block(const struct machine *machine, struct block *block)
{
    bool progress = false;

    for (unsigned i = 0; i < machine->warps_per_block; i++)
        progress |= warp_run(&block->warps[i]);
    for (unsigned i = 0; !progress && i < machine->warps_per_block; i++) {
        if (block->warps[i].alive)
            fault(&block->warps[i], "deadlock: every thread of the block waits for another");
    }
}

static bool run_grid(struct machine *machine)
{
    if (setjmp(machine->stop))
        return false;
    uint64_t started = 0, total = volume(machine->launch->grid);

    for (bool busy = true; busy;) {
        busy = false;
        for (size_t i = 0; i < machine->resident_blocks; i++) {
            struct block *block = &machine->blocks[i];

            if (block->alive_threads == 0 && started < total)
                start_block(machine, block, started++);
            busy |= block->alive_threads > 0;
            run_block(machine, block);
        }
    }
    return true;
}

bool execute(const struct launch *launch, struct rtfit_error *error)
{
    struct machine machine = {.launch = launch, .program = launch->program, .error = error};
    bool ran = set_up(&machine) && run_grid(&machine);

    counts_flush(&machine);
    tear_down(&machine);
    return ran;
}
