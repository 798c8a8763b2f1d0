#include "rig.h"

#include <stdlib.h>
#include <string.h>

#include "support/test.h"

#define MAX_EXTENTS 64
#define MAX_COUNTERS 65536
#define FIRST_ADDRESS UINT64_C(0x7f1200000000)
#define EXTENT_SPACING (UINT64_C(1) << 30)
#define INSTRUCTION_LIMIT 200000000

/* Those from `rig_extent_count` on are the image's variables. */
static struct extent extents[MAX_EXTENTS];
static size_t extent_count;
static size_t rig_extent_count;

static uint64_t add_extent(void *contents, uint64_t bytes)
{
    uint64_t address = FIRST_ADDRESS + extent_count * EXTENT_SPACING;

    assert_non_null(contents);
    assert_true(extent_count < MAX_EXTENTS);
    extents[extent_count++] = (struct extent){address, bytes, contents};
    return address;
}

static bool allocate(void *owner, uint64_t bytes, struct extent *extent)
{
    (void)owner;
    add_extent(calloc(bytes + 1, 1), bytes);
    *extent = extents[extent_count - 1];
    return true;
}

static bool find(uint64_t address, struct extent *extent)
{
    uint64_t index = (address - FIRST_ADDRESS) / EXTENT_SPACING;

    if (index >= extent_count || address - extents[index].address >= extents[index].bytes)
        return false;
    *extent = extents[index];
    return true;
}

void rig_open(struct rig *rig, uint32_t ring_capacity)
{
    size_t ring_bytes = sizeof(*rig->ring) + ring_capacity + RTFIT_RECORD_MAX_BYTES;

    *rig = (struct rig){
        .problem = calloc(1, sizeof(*rig->problem)),
        .counters = calloc(MAX_COUNTERS, sizeof(uint64_t)),
        .control = calloc(1, sizeof(*rig->control)),
        .ring = calloc(1, ring_bytes),
        .ring_capacity = ring_capacity,
        .binding = {.size = sizeof(rig->binding), .first_probe_number = RIG_FIRST_PROBE},
    };
    extent_count = 0;
    rig->a = add_extent(&rig->problem->a, sizeof(union buffer));
    rig->b = add_extent(&rig->problem->b, sizeof(union buffer));
    rig->out = add_extent(&rig->problem->out, sizeof(union buffer));
    rig->binding.counters = add_extent(rig->counters, MAX_COUNTERS * sizeof(uint64_t));
    rig->binding.control = add_extent(rig->control, sizeof(*rig->control));
    rig->binding.ring = add_extent(rig->ring, ring_bytes);
    rig->binding.ring_capacity = ring_capacity;
    rig_extent_count = extent_count;
}

static void unload(struct rig *rig)
{
    program_free(rig->program);
    while (extent_count > rig_extent_count)
        free(extents[--extent_count].contents);
}

void rig_close(struct rig *rig)
{
    unload(rig);
    json_decref(rig->counts);
    free(rig->accesses);
    free(rig->problem);
    free(rig->counters);
    free(rig->control);
    free(rig->ring);
}

static void load_image(struct rig *rig, const void *image, size_t size)
{
    static const struct global_memory memory = {allocate, find};
    struct rtfit_error error;

    unload(rig);
    assert_ok(program_load(image, size, &memory, &rig->program, &error), error);
}

void rig_load(struct rig *rig, const struct sample *sample)
{
    load_image(rig, sample->file.bytes, sample->file.size);
}

void rig_load_rewrite(struct rig *rig, const struct rtfit_rewrite *rewrite)
{
    const struct rtfit_rewrite_info *info = rtfit_rewrite_info(rewrite);
    void *image = malloc(info->image_bytes);
    struct rtfit_error error;

    assert_true(info->counter_count <= MAX_COUNTERS);
    assert_ok(rtfit_rewrite_bind(info, &rig->binding, image, &error), error);
    load_image(rig, image, info->image_bytes);
    free(image);
}

static void fill(union buffer *buffer, enum input input, uint32_t seed)
{
    for (uint32_t i = 0; i < BUFFER_WORDS; i++) {
        uint32_t mixed = (i * 5 + seed) * 2654435761U;

        buffer->words[i] = mixed ^ mixed >> 15;
        if (input == INPUT_REALS)
            buffer->reals[i] = (float)(buffer->words[i] % 41) - 20;
    }
}

void rig_prepare(struct rig *rig, const struct workload *workload)
{
    uint64_t used_bytes = rig->control->reserved_bytes;

    rig->problem->n = workload->n;
    rig->problem->threads =
        workload->grid[0] * workload->grid[1] * workload->block[0] * workload->block[1];
    fill(&rig->problem->a, workload->input, 3);
    fill(&rig->problem->b, workload->input, 4);
    memset(&rig->problem->out, 0, sizeof(rig->problem->out));
    memset(rig->counters, 0, MAX_COUNTERS * sizeof(uint64_t));
    memset(rig->ring + 1, 0,
           (used_bytes < rig->ring_capacity ? used_bytes : rig->ring_capacity) +
               RTFIT_RECORD_MAX_BYTES);
    *rig->control = (struct rtfit_device_control){0};
    rig->ring->limit = rig->ring_capacity - RTFIT_RECORD_MAX_BYTES;
}

void rig_launch(struct rig *rig, const struct workload *workload)
{
    const uint64_t parameters[] = {rig->a, rig->b, rig->out, rig->problem->n};
    char *counts = NULL;
    size_t sizes[2];
    struct rtfit_error error;

    free(rig->accesses);
    struct launch launch = {
        .program = rig->program,
        .kernel = rtfit_cubin_find_function(program_cubin(rig->program), workload->kernel),
        .grid = {workload->grid[0], workload->grid[1], 1},
        .block = {workload->block[0], workload->block[1], 1},
        .dynamic_shared_bytes = workload->shared_bytes,
        .parameters = parameters,
        .instruction_limit = INSTRUCTION_LIMIT,
        .counts = open_memstream(&counts, &sizes[0]),
    };

    rig->accesses = NULL;
    if (rig->logs_accesses)
        launch.accesses = open_memstream(&rig->accesses, &sizes[1]);
    assert_non_null(launch.kernel);
    assert_ok(execute(&launch, &error), error);
    fclose(launch.counts);
    if (launch.accesses)
        fclose(launch.accesses);
    json_decref(rig->counts);
    rig->counts = json_loads(counts, 0, NULL);
    free(counts);
}

struct rtfit_record *rig_record_at(const struct rig *rig, uint64_t position)
{
    return (struct rtfit_record *)((uint64_t *)(rig->ring + 1) + position % rig->ring_capacity / 8);
}
