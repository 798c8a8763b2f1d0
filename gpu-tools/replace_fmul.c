/* An example of replacing an instruction: a device function does each plain FMUL's work. */
#include "common.h"

static const char *result = "same";

static const struct rtfit_tool_option options[] = {
    {"result", &result, "same|zero", "compute the same product, or change the program to get 0"},
    {0},
};

/* FMUL Rd, Ra, Rb, with no modifier and no sign. */
static bool is_plain_product(const struct rtfit_sass_instruction *instruction)
{
    char mnemonic[RTFIT_SASS_TEXT_BYTES];

    rtfit_sass_mnemonic(instruction, mnemonic);
    if (strcmp(mnemonic, "FMUL") != 0 || instruction->operand_count != 3)
        return false;
    for (size_t i = 0; i < 3; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind != RTFIT_SASS_REGISTER || operand->number == RTFIT_SASS_RZ ||
            (operand->flags & (RTFIT_SASS_NEGATED | RTFIT_SASS_ABSOLUTE)))
            return false;
    }
    return true;
}

static void replace(struct rtfit_patch *patch, const struct rtfit_sass_instruction *instruction,
                    uint32_t counter)
{
    struct rtfit_site site = site_before(instruction, RTFIT_THREADS_ACTIVE);
    struct rtfit_value values[] = {
        {RTFIT_VALUE_THREAD_STATE},
        {RTFIT_VALUE_GUARD},
        {RTFIT_VALUE_LITERAL32, .number = instruction->operands[0].number},
        {RTFIT_VALUE_REGISTER, .number = instruction->operands[1].number},
        {RTFIT_VALUE_REGISTER, .number = instruction->operands[2].number},
        {RTFIT_VALUE_LITERAL32, .number = strcmp(result, "zero") == 0},
        {RTFIT_VALUE_COUNTER, .number = counter},
    };

    rtfit_patch_call(patch, site, "multiply", values, sizeof(values) / sizeof(values[0]));
    rtfit_patch_remove(patch, site.offset);
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    uint32_t counter = rtfit_patch_add_counters(patch, 1);

    (void)user;
    EACH_INSTRUCTION (instruction, patch) {
        if (is_plain_product(instruction))
            replace(patch, instruction, counter);
    }
}

static void launch_end(const struct rtfit_launch *launch)
{
    if (!launch->instrumented)
        return;
    FILE *out = rtfit_tool_output();

    print_launch(launch, out);
    fprintf(out,
            rtfit_tool_wants_json() ? ", \"replaced_products\": %" PRIu64 "}\n"
                                    : "%" PRIu64 " products replaced\n",
            sum_first_counters(launch));
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "an example that replaces FMUL by a device function",
    .options = options,
    .device_code = DEVICE_CODE,
    .instrument = instrument,
    .launch_end = launch_end,
};
