/* A GPU tool that counts how many threads take each conditional branch. */
#include <inttypes.h>

#include <rtfit/gpu_tool.h>

/* Each branch gets two counters: the threads that reach it, and those that take it. */
static void instrument(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_flow_info *code = rtfit_flow_info(rtfit_patch_flow(patch));

    (void)user;
    for (size_t i = 0; i < code->instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &code->instructions[i];
        struct rtfit_site site = {.offset = (uint32_t)instruction->offset};

        if (instruction->flow != RTFIT_SASS_FLOW_BRANCH || instruction->guard == RTFIT_SASS_PT)
            continue;
        uint32_t counter = rtfit_patch_add_counters(patch, 2);

        rtfit_patch_count(patch, site, RTFIT_COUNT_THREADS, counter, 1);
        site.threads = RTFIT_THREADS_GUARDED;
        rtfit_patch_count(patch, site, RTFIT_COUNT_THREADS, counter + 1, 1);
    }
}

static void launch_end(const struct rtfit_launch *launch)
{
    for (size_t i = 0; i < launch->code_count; i++) {
        const struct rtfit_launch_code *code = launch->code[i];

        for (size_t j = 0; j < code->probe_count; j += 2) {
            const uint64_t *threads =
                &code->counters[code->probes[j].counter - code->first_counter];

            fprintf(rtfit_tool_output(), "%s /*%04x*/: %" PRIu64 " of %" PRIu64 " threads branch\n",
                    launch->demangled_name, code->probes[j].site.offset, threads[1], threads[0]);
        }
    }
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "how many threads take each conditional branch",
    .instrument = instrument,
    .launch_end = launch_end,
};
