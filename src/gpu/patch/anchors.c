/*
 * Decides where each request's code goes. Nothing may be inserted where threads run on behalf of
 * others: in a collective region, or while a texture fetch has whole quads active. A probe there
 * moves to the region's edge, provided that what it reads is the same at both places.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/patch/patch.h"
#include "gpu/patch/values.h"

static bool sets_active_mask(const struct rtfit_sass_instruction *instruction)
{
    return instruction->operand_count > 0 && instruction->operands[0].kind == RTFIT_SASS_KEYWORD &&
           strcmp(rtfit_sass_operand_name(instruction, 0), "MACTIVE") == 0;
}

static bool closes(const struct rtfit_sass_instruction *opener,
                   const struct rtfit_sass_instruction *instruction)
{
    if (opener->flow == RTFIT_SASS_FLOW_COLLECTIVE)
        return strcmp(rtfit_sass_opcode(instruction), "ENDCOLLECTIVE") == 0;
    return sets_active_mask(instruction);
}

/* The first region from `from` on. Past the last, one that starts at the end of the code. */
static struct region next_region(struct rtfit_patch *patch, size_t from)
{
    const struct rtfit_sass_instruction *code = patch->flow->instructions;
    size_t count = patch->flow->info.instruction_count;
    size_t first = from;

    while (first < count && code[first].flow != RTFIT_SASS_FLOW_COLLECTIVE &&
           !sets_active_mask(&code[first]))
        first++;
    size_t last = first + 1;

    while (last < count && !closes(&code[first], &code[last]))
        last++;
    if (first < count && last == count)
        patch_refuse_at(patch, first, "the region that it opens has no end");
    return (struct region){first, last};
}

void patch_find_regions(struct rtfit_patch *patch)
{
    struct rtfit_error error;

    for (struct region region = next_region(patch, 0);
         region.last < patch->flow->info.instruction_count;
         region = next_region(patch, region.last + 1)) {
        if (!ARRAY_PUSH(&patch->regions, region, &error))
            patch_refuse(patch, "%s", error.message);
    }
}

static int compare_with_region(const void *key, const void *member)
{
    const size_t *index = key;
    const struct region *region = member;

    return (*index > region->last) - (*index < region->first);
}

static const struct region *find_region(const struct rtfit_patch *patch, size_t index)
{
    if (patch->regions.count == 0)
        return NULL;
    return bsearch(&index, patch->regions.items, patch->regions.count, sizeof(struct region),
                   compare_with_region);
}

bool rtfit_patch_is_sealed(const struct rtfit_patch *patch, uint32_t offset)
{
    return find_region(patch, offset / WORD_BYTES) != NULL;
}

/* Refuses where an instruction from `first` up to `end` writes one of these registers. */
static void check_unchanged(struct rtfit_patch *patch, const struct request *request,
                            const struct rtfit_sass_registers *reads, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (sets_meet(reads, &patch->liveness->effects[i].writes))
            patch_refuse_at(patch, request_index(request),
                            "what the probe reads is overwritten at 0x%zx, where none can stand",
                            i * WORD_BYTES);
    }
}

static void move_to_edge(struct rtfit_patch *patch, struct request *request, struct region region)
{
    size_t index = request_index(request);
    size_t gap = request->side == RTFIT_BEFORE ? index : index + 1;
    struct request_reads reads = request_reads(patch, request);

    set_add(&reads.named, &reads.operands);
    if (request->side == RTFIT_BEFORE) {
        request->anchor = (uint32_t)region.first;
        check_unchanged(patch, request, &reads.named, region.first, gap);
    } else {
        request->anchor = (uint32_t)region.last;
        check_unchanged(patch, request, &reads.named, gap, region.last + 1);
    }
    if (reads.thread_state && request->anchor != index)
        patch_refuse_at(patch, index, "no call can see the thread's state inside its region");
}

static void check_after(struct rtfit_patch *patch, const struct request *request)
{
    size_t index = request_index(request);
    struct request_reads reads = request_reads(patch, request);

    if (sets_meet(&reads.operands, &patch->liveness->effects[index].writes))
        patch_refuse_at(patch, index, "it overwrites its guard or address, so read that before it");
}

static int compare_requests(const void *left, const void *right)
{
    const struct request *a = left;
    const struct request *b = right;
    const uint32_t keys[][2] = {
        {a->anchor, b->anchor},
        {a->side, b->side},
        {a->probe.site.offset, b->probe.site.offset},
        {a->number, b->number},
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

static void sort_requests(struct rtfit_patch *patch)
{
    for (size_t i = 1; i < patch->requests.count; i++) {
        if (compare_requests(&patch->requests.items[i - 1], &patch->requests.items[i]) > 0) {
            qsort(patch->requests.items, patch->requests.count, sizeof(struct request),
                  compare_requests);
            return;
        }
    }
}

void patch_anchor_requests(struct rtfit_patch *patch)
{
    for (size_t i = 0; i < patch->requests.count; i++) {
        struct request *request = &patch->requests.items[i];
        const struct region *region = find_region(patch, request_index(request));

        request->anchor = (uint32_t)request_index(request);
        request->side = request->probe.site.side;
        if (request->side == RTFIT_AFTER)
            check_after(patch, request);
        if (region)
            move_to_edge(patch, request, *region);
    }
    sort_requests(patch);
}
