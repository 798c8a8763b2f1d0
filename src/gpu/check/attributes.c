/* Reads a function's attributes, and checks those that list instructions. */
#include "gpu/check/attributes.h"

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"

#define WORD_BYTES 4

static const struct attribute_kind kinds[UINT8_MAX + 1] = {
    [0x04] = {ATTRIBUTE_FIXED}, /* CTAIDZ_USED */
    [0x05] = {ATTRIBUTE_FIXED}, /* MAX_THREADS */
    [0x0a] = {ATTRIBUTE_FIXED}, /* PARAM_CBANK */
    [0x0f] = {ATTRIBUTE_FIXED}, /* EXTERNS */
    [0x10] = {ATTRIBUTE_FIXED}, /* REQNTID */
    [0x17] = {ATTRIBUTE_FIXED}, /* KPARAM_INFO */
    [0x19] = {ATTRIBUTE_FIXED}, /* CBANK_PARAM_SIZE */
    [0x1b] = {ATTRIBUTE_FREE},  /* MAXREG_COUNT */
    [0x1c] = {ATTRIBUTE_OFFSETS, 1, 0, "exits"},
    [0x1d] = {ATTRIBUTE_OFFSETS, 1, 0, "reads of the block's index"},
    [0x1e] = {ATTRIBUTE_FREE}, /* CRS_STACK_SIZE */
    [0x25] = {ATTRIBUTE_OFFSETS, 1, 0, "loads with a cache mode"},
    [0x27] = {ATTRIBUTE_OFFSETS, 1, 0, "system-wide atomics"},
    [0x28] = {ATTRIBUTE_OFFSETS, 1, 0, "cooperative-group instructions"},
    [0x29] = {ATTRIBUTE_FIXED}, /* COOP_GROUP_MASK_REGIDS */
    [0x2a] = {ATTRIBUTE_FIXED}, /* SW1850030_WAR */
    [0x2b] = {ATTRIBUTE_FIXED}, /* WMMA_USED */
    [0x2d] = {ATTRIBUTE_OFFSETS, 1, 0, "emulated half-precision atomics"},
    [0x2e] = {ATTRIBUTE_OFFSETS, 2, 0, "emulated 16-bit atomics"},
    [0x30] = {ATTRIBUTE_FIXED}, /* SW2393858_WAR */
    [0x31] = {ATTRIBUTE_OFFSETS, 1, 0, "warp-wide instructions"},
    [0x34] = {ATTRIBUTE_FREE},  /* INDIRECT_BRANCH_TARGETS */
    [0x35] = {ATTRIBUTE_FIXED}, /* SW2861232_WAR */
    [0x36] = {ATTRIBUTE_FIXED}, /* SW_WAR */
    [0x37] = {ATTRIBUTE_FIXED}, /* CUDA_API_VERSION */
    [0x38] = {ATTRIBUTE_FIXED}, /* NUM_MBARRIERS */
    [0x39] = {ATTRIBUTE_OFFSETS, 4, 0, "memory-barrier instructions"},
    [0x3d] = {ATTRIBUTE_FIXED}, /* CTA_PER_CLUSTER */
    [0x3e] = {ATTRIBUTE_FIXED}, /* EXPLICIT_CLUSTER */
    [0x3f] = {ATTRIBUTE_FIXED}, /* MAX_CLUSTER_RANK */
    [0x40] = {ATTRIBUTE_OFFSETS, 3, 0, "instructions with a register map"},
    [0x41] = {ATTRIBUTE_FIXED}, /* RESERVED_SMEM_USED */
    [0x44] = {ATTRIBUTE_OFFSETS, 2, 0, "loads with unused bytes"},
    [0x45] = {ATTRIBUTE_FIXED}, /* KPARAM_INFO_V2 */
    [0x46] = {ATTRIBUTE_OFFSETS, 1, 0, "system calls"},
    [0x4c] = {ATTRIBUTE_FIXED}, /* NUM_BARRIERS */
    [0x50] = {ATTRIBUTE_FIXED}, /* SPARSE_MMA_MASK */
    [0x53] = {ATTRIBUTE_FIXED}, /* GEN_ERRBAR_AT_EXIT */
    [0x54] = {ATTRIBUTE_FIXED}, /* REG_RECONFIG */
    [0x55] = {ATTRIBUTE_OFFSETS, 2, 1, "spills"},
    [0x5f] = {ATTRIBUTE_FIXED}, /* MERCURY_ISA_VERSION */
};

const struct attribute_kind *attribute_kind_of(uint8_t name)
{
    return &kinds[name];
}

struct records attributes_of(const struct rtfit_cubin_function *function)
{
    const struct section *section = function->cubin->functions[function->index].attributes;

    return section ? (struct records){section->bytes, section->header.sh_size}
                   : (struct records){0};
}

bool attributes_next(struct records *records, struct record *record)
{
    struct rtfit_error error;

    return records->size > 0 && records_next(records, record, &error);
}

bool attribute_find(const struct rtfit_cubin_function *function, uint8_t name,
                    struct record *record)
{
    struct records records = attributes_of(function);

    while (attributes_next(&records, record)) {
        if (record->name == name)
            return true;
    }
    return false;
}

size_t attribute_entry_count(const struct record *record)
{
    const struct attribute_kind *kind = &kinds[record->name];

    return kind->use == ATTRIBUTE_OFFSETS ? record->size / WORD_BYTES / kind->entry_words : 0;
}

uint32_t attribute_entry_offset(const struct record *record, size_t entry)
{
    const struct attribute_kind *kind = &kinds[record->name];

    return load_u32(record->data + (entry * kind->entry_words + kind->offset_word) * WORD_BYTES);
}

static bool belongs_in(uint8_t name, const struct shape *shape)
{
    if (name == ATTRIBUTE_EXITS)
        return shape->flow == RTFIT_SASS_FLOW_EXIT;
    if (name == ATTRIBUTE_SYSTEM_CALLS)
        return shape->flow == RTFIT_SASS_FLOW_CALL || shape->flow == RTFIT_SASS_FLOW_INDIRECT_CALL;
    return !shape_is_jump(shape) && shape->flow != RTFIT_SASS_FLOW_TRAP;
}

static void check_list(struct checker *checker, const struct code *code,
                       const struct record *record, bool *listed_exits)
{
    const char *listed = kinds[record->name].listed;

    for (size_t i = 0; i < attribute_entry_count(record); i++) {
        uint32_t offset = attribute_entry_offset(record, i);
        uint32_t index = code_step_at(code, offset);

        if (index == NO_STEP)
            REPORT_FUNCTION(checker, METADATA, code->function,
                            "its list of %s has 0x%04x, where no instruction starts", listed,
                            offset);
        else if (!belongs_in(record->name, code->steps[index].shape))
            REPORT_STEP(checker, METADATA, code, index, "is wrongly in the list of %s", listed);
        else if (record->name == ATTRIBUTE_EXITS)
            listed_exits[index] = true;
    }
}

static void check_jump_tables(struct checker *checker, const struct code *code)
{
    for (size_t i = 0; i < code->function->jump_table_count; i++) {
        uint32_t offset = code->function->jump_tables[i].offset;
        uint32_t index = code_step_at(code, offset);

        if (index == NO_STEP || code->steps[index].shape->flow != RTFIT_SASS_FLOW_INDIRECT_BRANCH)
            REPORT_FUNCTION(checker, METADATA, code->function,
                            "it has a jump table for 0x%04x, where there is no indirect branch",
                            offset);
    }
}

void check_attributes(struct checker *checker, const struct code *code)
{
    bool *listed_exits = checker_take(checker, code->count, sizeof(bool));
    struct records records = attributes_of(code->function);
    struct record record;

    if (!listed_exits)
        return;
    while (attributes_next(&records, &record))
        check_list(checker, code, &record, listed_exits);
    check_jump_tables(checker, code);
    for (uint32_t i = 0; i < code->order_count && code->function->is_kernel; i++) {
        uint32_t index = code->order[i];

        if (code->steps[index].shape->flow == RTFIT_SASS_FLOW_EXIT && !listed_exits[index])
            REPORT_STEP(checker, METADATA, code, index, "is missing from the list of exits");
    }
}
