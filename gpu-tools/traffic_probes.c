/* Which probe the traffic tool gives each kind of access. */
#include "traffic.h"

#define SUMS_COUNTERS (sizeof(struct rtfit_access_sums) / sizeof(uint64_t))
#define STACK_POINTER 1

static const char *attribution = "ranges";
static const char *path = "inline";

const struct rtfit_tool_option traffic_options[] = {
    {"attribution", &attribution, "ranges|exact",
     "by the range of each instruction's addresses, or more slowly by each address"},
    PATH_OPTION(path),
    {0},
};

static void call_for_access(struct rtfit_patch *patch, struct rtfit_site site,
                            const struct rtfit_sass_instruction *instruction,
                            struct rtfit_value address)
{
    site.tag = rtfit_patch_add_counters(patch, SUMS_COUNTERS);
    struct rtfit_value values[] = {
        {RTFIT_VALUE_COUNTER, .number = site.tag},
        address,
        {RTFIT_VALUE_GUARD},
        {RTFIT_VALUE_LITERAL32, .number = instruction->space == RTFIT_SASS_SPACE_GENERIC},
    };

    rtfit_patch_call(patch, site, "sum_access", values, sizeof(values) / sizeof(values[0]));
}

/* A prefetch of a line, or a bulk access, whose size follows its addresses. */
static bool trace_span(struct rtfit_patch *patch, const struct rtfit_sass_instruction *instruction)
{
    struct rtfit_value values[2];
    size_t count = 1;
    size_t operand = 0;

    if (!rtfit_address_operand(instruction, &operand))
        return false;
    values[0] = (struct rtfit_value){RTFIT_VALUE_ADDRESS, .number = operand};
    if (strncmp(rtfit_sass_opcode(instruction), "UBLK", strlen("UBLK")) == 0) {
        while (instruction->operands[operand].kind != RTFIT_SASS_UNIFORM_REGISTER)
            operand++;
        values[count++] = (struct rtfit_value){RTFIT_VALUE_UNIFORM_REGISTER,
                                               .number = instruction->operands[operand].number};
    } else if (!prefetches(instruction)) {
        return false;
    }
    rtfit_patch_trace(patch, site_before(instruction, RTFIT_THREADS_GLOBAL), values, count);
    return true;
}

static void instrument_access(struct rtfit_patch *patch,
                              const struct rtfit_sass_instruction *instruction)
{
    struct rtfit_site site = site_before(instruction, RTFIT_THREADS_GLOBAL);
    struct rtfit_value address;

    if (!find_address(instruction, &address)) {
        if (!trace_span(patch, instruction))
            count_access(patch, instruction);
    } else if (strcmp(attribution, "exact") == 0) {
        rtfit_patch_trace(patch, site, &address, 1);
    } else if (strcmp(path, "call") == 0) {
        call_for_access(patch, site, instruction, address);
    } else {
        rtfit_patch_sum_accesses(patch, site);
    }
}

/* The register of a local access that every thread makes, and that says which word. Or -1. */
static int plain_base(const struct rtfit_sass_instruction *instruction)
{
    struct rtfit_value address;

    if (instruction->space != RTFIT_SASS_SPACE_LOCAL || rtfit_sass_is_conditional(instruction) ||
        !find_address(instruction, &address))
        return -1;
    const struct rtfit_sass_operand *operand = &instruction->operands[address.number];
    int base = operand->count > 0 ? operand->number : RTFIT_SASS_RZ;

    return base == STACK_POINTER || instruction->access_bytes >= sizeof(uint32_t) ? base : -1;
}

bool groups_alike(const struct rtfit_sass_instruction *first,
                  const struct rtfit_sass_instruction *later)
{
    return plain_base(first) >= 0 && plain_base(first) == plain_base(later);
}

static bool writes_register(const struct rtfit_sass_instruction *instruction, unsigned number)
{
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;

    rtfit_sass_effects(instruction, &reads, &writes);
    return writes.general[number / 64] >> number % 64 & 1;
}

/* How many instructions from this one on find its base as it does, in the same threads. */
static uint32_t reach_of(const struct rtfit_patch *patch,
                         const struct rtfit_sass_instruction *instruction)
{
    int base = plain_base(instruction);
    uint32_t run = base < 0 ? 1 : rtfit_patch_run_length(patch, (uint32_t)instruction->offset);
    uint32_t reach = 1;

    while (reach < run && !writes_register(instruction + reach - 1, (unsigned)base))
        reach++;
    return reach;
}

/* Spills come in crowds, so one probe stands for all those of a run that have one base. */
static void instrument_local(struct rtfit_patch *patch,
                             const struct rtfit_sass_instruction *instruction,
                             uint64_t covered_until[RTFIT_SASS_RZ + 1])
{
    struct rtfit_site site = site_before(instruction, RTFIT_THREADS_LOCAL);
    int base = plain_base(instruction);
    struct rtfit_value address;

    if (!find_address(instruction, &address)) {
        count_access(patch, instruction);
        return;
    }
    if (base >= 0 && instruction->offset < covered_until[base])
        return;
    site.tag = reach_of(patch, instruction);
    if (base >= 0)
        covered_until[base] = site.offset + site.tag * RTFIT_SASS_INSTRUCTION_BYTES;
    rtfit_patch_sum_accesses(patch, site);
}

static bool may_access_local(const struct rtfit_patch *patch,
                             const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_cubin_function *function =
        rtfit_flow_info(rtfit_patch_flow(patch))->function;
    struct rtfit_value address;

    if (instruction->space != RTFIT_SASS_SPACE_GENERIC)
        return instruction->space == RTFIT_SASS_SPACE_LOCAL;
    return (!function->is_kernel || function->local_bytes > 0) &&
           find_address(instruction, &address);
}

void traffic_instrument(struct rtfit_patch *patch, void *user)
{
    uint64_t covered_until[RTFIT_SASS_RZ + 1] = {0};

    (void)user;
    EACH_INSTRUCTION (instruction, patch) {
        if (may_access_local(patch, instruction))
            instrument_local(patch, instruction, covered_until);
        if (may_access_global(instruction))
            instrument_access(patch, instruction);
    }
}
