#include "mutant.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"
#include "gpu/binary/records.h"

#define FEW_MUTANTS 12
/* A prime, so that the few are spread over the functions and their instructions. */
#define STRIDE 7919

struct campaign {
    mutation *mutate;
    unsigned rules;
    const struct rtfit_cubin *cubin;
    const struct rtfit_cubin *original;
    uint8_t *image;
    size_t planted;
};

bool is(const instruction *at, const char *opcode)
{
    return strcmp(rtfit_sass_opcode(at), opcode) == 0;
}

static bool touches(const instruction *at, unsigned number, bool written)
{
    struct rtfit_sass_registers sets[2];

    rtfit_sass_effects(at, &sets[0], &sets[1]);
    return sets[written].general[number / 64] >> number % 64 & 1;
}

bool reads_register(const instruction *at, unsigned number)
{
    return touches(at, number, false);
}

bool writes_register(const instruction *at, unsigned number)
{
    return touches(at, number, true);
}

void store_u32(uint8_t *at, uint32_t value)
{
    memcpy(at, &value, sizeof(value));
}

uint8_t *mutant_bytes(struct mutant *mutant, const void *bytes)
{
    return mutant->image +
           ((const uint8_t *)bytes - (const uint8_t *)mutant->function->cubin->info.bytes);
}

void mutant_write(struct mutant *mutant, const instruction *changed)
{
    uint8_t *bytes = mutant_bytes(mutant, mutant->function->code + changed->offset);
    struct rtfit_error error;

    assert_ok(rtfit_sass_encode(changed, bytes, &error), error);
}

void mutant_erase(struct mutant *mutant, const instruction *at)
{
    const uint64_t control = UINT64_C(0x1ffff) << 41;
    const uint64_t nop[2] = {0x7918, at->bits[1] & control};

    memcpy(mutant_bytes(mutant, mutant->function->code + at->offset), nop, sizeof(nop));
}

uint8_t *mutant_attribute(struct mutant *mutant, uint8_t name)
{
    const struct rtfit_cubin *cubin = mutant->function->cubin;
    const struct function *function = &cubin->functions[mutant->function->index];
    struct rtfit_error error;
    struct record record;

    for (const struct section *at = cubin->sections; at < cubin->sections + cubin->section_count;
         at++) {
        struct records records = {at->bytes, at->header.sh_size};
        bool shared = strcmp(at->name, ".nv.info") == 0;

        while ((shared || at == function->attributes) && records.size > 0) {
            assert_ok(records_next(&records, &record, &error), error);
            if (record.name != name)
                continue;
            if (!shared)
                return mutant_bytes(mutant, record.data);
            const struct symbol *symbol = &cubin->symbols[load_u32(record.data)];

            if (symbol->function == function && symbol->names_function)
                return mutant_bytes(mutant, record.data + sizeof(uint32_t));
        }
    }
    return NULL;
}

static bool is_reported(const struct campaign *campaign, const struct mutant *mutant)
{
    struct rtfit_gpu_check_options options = {sizeof(options), campaign->original, true};
    const struct rtfit_gpu_finding *finding;
    struct rtfit_gpu_check *check;
    struct rtfit_cubin *cubin;
    struct rtfit_error error;
    bool found = false;

    assert_ok(rtfit_cubin_open(mutant->image, campaign->cubin->info.size, &cubin, &error), error);
    assert_ok(rtfit_gpu_check_open(cubin, &options, &check, &error), error);
    for (size_t i = 0; (finding = rtfit_gpu_check_finding_at(check, i)); i++) {
        found |= (campaign->rules >> finding->rule & 1) &&
                 (!finding->function || finding->function->index == mutant->function->index) &&
                 (!mutant->named || finding->offset == mutant->named->offset);
    }
    rtfit_gpu_check_close(check);
    rtfit_cubin_close(cubin);
    return found;
}

static void mutate_function(struct campaign *campaign, size_t index, size_t most)
{
    struct mutant mutant = {rtfit_cubin_function_at(campaign->cubin, index),
                            .image = campaign->image};
    struct rtfit_flow *flow;
    struct rtfit_error error;

    assert_ok(rtfit_flow_open(mutant.function, &flow, &error), error);
    mutant.original =
        campaign->original ? rtfit_cubin_function_at(campaign->original, index) : NULL;
    mutant.flow = flow;
    mutant.code = rtfit_flow_info(flow)->instructions;
    mutant.count = rtfit_flow_info(flow)->instruction_count;
    for (size_t i = 0; i < mutant.count && most > 0; i++) {
        const instruction *at = &mutant.code[i * STRIDE % mutant.count];

        mutant.named = NULL;
        if (!rtfit_flow_find_block(flow, (uint32_t)at->offset)->reachable ||
            !campaign->mutate(&mutant, at))
            continue;
        if (!is_reported(campaign, &mutant))
            test_fail("missed at 0x%x of %s, for %s", (unsigned)at->offset, mutant.function->name,
                      campaign->cubin->info.arch);
        memcpy(campaign->image, campaign->cubin->info.bytes, campaign->cubin->info.size);
        campaign->planted++;
        most--;
    }
    rtfit_flow_close(flow);
}

static void assert_passes(const struct campaign *campaign)
{
    struct rtfit_gpu_check_options options = {sizeof(options), campaign->original};
    struct rtfit_gpu_check *check;
    struct rtfit_error error;

    assert_ok(rtfit_gpu_check_open(campaign->cubin, &options, &check, &error), error);
    assert_int_equal(rtfit_gpu_check_info(check)->finding_count, 0);
    rtfit_gpu_check_close(check);
}

static void mutate_cubin(struct campaign *campaign)
{
    const struct rtfit_cubin_info *info = rtfit_cubin_info(campaign->cubin);
    bool every = getenv("EVERY_MUTANT") != NULL;
    size_t enough = every ? SIZE_MAX : campaign->planted + FEW_MUTANTS;

    assert_passes(campaign);
    campaign->image = malloc(info->size);
    assert_non_null(campaign->image);
    memcpy(campaign->image, info->bytes, info->size);
    for (size_t i = 0; i < campaign->cubin->function_count && campaign->planted < enough; i++)
        mutate_function(campaign, i, every ? SIZE_MAX : 2);
    free(campaign->image);
}

static void mutate_sample(struct campaign *campaign, const struct sample *sample, test_tool *tool)
{
    struct rtfit_cubin *rewritten;
    struct rtfit_error error;

    campaign->cubin = sample->cubin;
    if (!tool) {
        mutate_cubin(campaign);
        return;
    }
    struct rtfit_rewrite *rewrite =
        sample_rewrite(sample, (struct rtfit_rewrite_options){.instrument = tool});
    const struct rtfit_rewrite_info *info = rtfit_rewrite_info(rewrite);

    assert_ok(rtfit_cubin_open(info->image, info->image_bytes, &rewritten, &error), error);
    campaign->cubin = rewritten;
    campaign->original = sample->cubin;
    mutate_cubin(campaign);
    rtfit_cubin_close(rewritten);
    rtfit_rewrite_close(rewrite);
}

void assert_caught(mutation *mutate, unsigned rules, test_tool *tool, const char *sources)
{
    struct campaign campaign = {mutate, rules};

    for (const char *name = sources; *name; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " :");
        const char *level = name[length] == ':' ? "G" : "O3";

        for (int sm = 87; sm <= 90; sm += 3) {
            struct sample sample = sample_open(BUILD_DIR "/corpus/%.*s.cuda13.sm_%d.%s.cubin",
                                               length, name, sm, level);

            mutate_sample(&campaign, &sample, tool);
            sample_close(&sample);
        }
        name += strcspn(name, " ");
    }
    print_message("caught all of %zu\n", campaign.planted);
    assert_true(campaign.planted > 0);
}
