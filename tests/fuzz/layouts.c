/* The readers of binary layouts. */
#include "fuzz.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "inject/gpu-runtime/cache_layout.h"
#include "inject/hooks/frame_rule.h"
#include "target/ddr/reader.h"

#define RING_SAMPLES 4

static bool check_sample(void *context, uint64_t time_ns, const struct ring_sample *sample,
                         struct rtfit_error *error)
{
    uint64_t *read_bytes = context;

    (void)time_ns;
    (void)error;
    fuzz_require(sample->totals[RING_READ_BYTES] >= *read_bytes, "a total never falls");
    *read_bytes = sample->totals[RING_READ_BYTES];
    return true;
}

void fuzz_sampler_ring(struct fuzz_input *input)
{
    static union {
        struct ring ring;
        char bytes[sizeof(struct ring) + RING_SAMPLES * sizeof(struct ring_sample)];
    } memory;
    struct ddr_reader reader = {.ring = &memory.ring,
                                .capacity = RING_SAMPLES,
                                .ticks_per_s = max_u64(fuzz_take(input, 8), 1),
                                .offset_ns = INT64_MAX};
    struct rtfit_error error;
    uint64_t read_bytes = 0;

    memset(&memory, 0, sizeof(memory));
    memory.ring.running = 1;
    do {
        uint64_t *words = (uint64_t *)&memory.ring.samples[fuzz_take(input, 1) % RING_SAMPLES];

        words[fuzz_take(input, 1) % (1 + RING_COUNTERS)] = fuzz_take(input, 8);
        memory.ring.head = fuzz_take(input, 1);
    } while (ddr_reader_take(&reader, false, check_sample, &read_bytes, &error) &&
             input->taken < input->size);
}

/* The loader vouches for the index and the entries' lengths, so the entries' bodies are fuzzed. */
void fuzz_eh_frame(struct fuzz_input *input)
{
    uint64_t pc_offset = fuzz_take(input, 1);
    size_t cie_bytes = fuzz_take(input, 1);

    cie_bytes = min_u64(cie_bytes, input->size - input->taken);
    size_t fde_bytes = input->size - input->taken - cie_bytes;
    const uint8_t encodings[] = {1, DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                 DW_EH_PE_datarel | DW_EH_PE_sdata4};
    uint32_t index[] = {0, 0, 1, 0, 0};
    const uint32_t cie[] = {(uint32_t)(4 + cie_bytes), 0};
    const uint32_t fde[] = {(uint32_t)(4 + fde_bytes), (uint32_t)(sizeof(cie) + cie_bytes + 4)};
    uint8_t *tables = malloc(sizeof(index) + sizeof(cie) + sizeof(fde) + cie_bytes + fde_bytes);

    if (!tables)
        return;
    memcpy(index, encodings, sizeof(encodings));
    index[4] = (uint32_t)(sizeof(index) + sizeof(cie) + cie_bytes);
    uint8_t *end = mempcpy(tables, index, sizeof(index));

    end = mempcpy(mempcpy(end, cie, sizeof(cie)), input->text + input->taken, cie_bytes);
    memcpy(mempcpy(end, fde, sizeof(fde)), input->text + input->taken + cie_bytes, fde_bytes);
    frame_rule_find(tables, (uintptr_t)tables + pc_offset);
    free(tables);
}

void fuzz_rewrite_cache(struct fuzz_input *input)
{
    const struct file_contents file = {input->text, input->size};
    struct rtfit_rewrite_info info = {0};

    if (cache_lay_out(&file, &info))
        fuzz_require((const char *)info.image + info.image_bytes == file.bytes + file.size &&
                         info.slot_count <= file.size && info.outcome_count <= file.size &&
                         info.probe_count <= file.size && info.image_bytes <= file.size,
                     "an entry's parts lie within its file");
}
