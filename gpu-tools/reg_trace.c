/* The values of the registers that each instruction reads, just before it runs. */
#include "common.h"

/* The registers of a warpgroup's matrix product are in flight, and must not be read. */
static size_t list_registers(const struct rtfit_sass_instruction *instruction,
                             struct rtfit_value values[RTFIT_RECORD_MAX_WORDS])
{
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;
    size_t count = 0;

    if (strstr(rtfit_sass_opcode(instruction), "GMMA"))
        return 0;
    rtfit_sass_effects(instruction, &reads, &writes);
    for (unsigned word = 0; word < 4; word++) {
        for (uint64_t rest = reads.general[word]; rest && count < RTFIT_RECORD_MAX_WORDS;
             rest &= rest - 1)
            values[count++] = (struct rtfit_value){
                RTFIT_VALUE_REGISTER, .number = 64 * word + (unsigned)__builtin_ctzll(rest)};
    }
    return count;
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    (void)user;
    EACH_INSTRUCTION (instruction, patch) {
        struct rtfit_value values[RTFIT_RECORD_MAX_WORDS];
        size_t count = list_registers(instruction, values);

        if (count == 0)
            continue;
        if (rtfit_patch_is_sealed(patch, (uint32_t)instruction->offset))
            rtfit_patch_trace(patch, site_before(instruction, RTFIT_THREADS_ACTIVE), NULL, 0);
        else
            rtfit_patch_trace(patch, site_before(instruction, RTFIT_THREADS_GUARDED), values,
                              count);
    }
}

static void print_values(const struct rtfit_trace *step, size_t word, FILE *out)
{
    bool json = rtfit_tool_wants_json();

    for (size_t thread = 0; thread < (size_t)__builtin_popcount(step->record->mask); thread++) {
        uint32_t value = step->values[thread * step->words + word];

        if (json)
            fprintf(out, "%s%u", thread > 0 ? ", " : "", value);
        else
            fprintf(out, " %08x", value);
    }
}

static void trace(const struct rtfit_launch *launch, const struct rtfit_trace *step)
{
    struct rtfit_value registers[RTFIT_RECORD_MAX_WORDS];
    size_t count = step->words > 0 ? list_registers(step->instruction, registers) : 0;
    FILE *out = rtfit_tool_output();
    bool json = rtfit_tool_wants_json();

    if (step->record->mask == 0)
        return;
    print_trace(launch, step, out);
    fputs(json ? ", \"registers\": {" : "\n", out);
    for (size_t i = 0; i < count; i++) {
        if (json)
            fprintf(out, "%s\"R%" PRIu64 "\": [", i > 0 ? ", " : "", registers[i].number);
        else
            fprintf(out, "    R%-3" PRIu64, registers[i].number);
        print_values(step, i, out);
        fputs(json ? "]" : "\n", out);
    }
    if (json)
        fputs("}}\n", out);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "the values of the registers that every instruction reads",
    .instrument = instrument,
    .trace = trace,
};
