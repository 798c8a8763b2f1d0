/* The addresses of every warp's accesses to global memory. */
#include "accel_sim.h"
#include "common.h"

static const char *format = "lines";
static const char *path = "inline";

static const struct rtfit_tool_option options[] = {
    {"format", &format, "lines|accel-sim",
     "a line for each access, or every instruction in Accel-Sim's format"},
    {"folder", &accel_sim_folder, NULL,
     "for accel-sim: write a file for each launch here, and kernelslist.g"},
    PATH_OPTION(path),
    {0},
};

static bool is_accel_sim(void)
{
    return strcmp(format, "accel-sim") == 0;
}

static void trace_access(struct rtfit_patch *patch,
                         const struct rtfit_sass_instruction *instruction,
                         struct rtfit_value address)
{
    struct rtfit_site site = site_before(instruction, RTFIT_THREADS_GLOBAL);
    struct rtfit_value values[] = {
        address,
        {RTFIT_VALUE_GUARD},
        {RTFIT_VALUE_LITERAL32, .number = instruction->space == RTFIT_SASS_SPACE_GENERIC},
    };

    if (strcmp(path, "call") == 0)
        rtfit_patch_call_sender(patch, site, "send_address", values, 3);
    else
        rtfit_patch_trace(patch, site, &address, 1);
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    (void)user;
    EACH_INSTRUCTION (instruction, patch) {
        struct rtfit_value address;
        bool has_address =
            instruction->space != RTFIT_SASS_SPACE_CONSTANT && find_address(instruction, &address);

        if (is_accel_sim())
            rtfit_patch_trace(patch, site_before(instruction, RTFIT_THREADS_GUARDED), &address,
                              has_address);
        else if (has_address && may_access_global(instruction))
            trace_access(patch, instruction, address);
        if (!has_address && may_access_global(instruction))
            count_access(patch, instruction);
    }
}

static bool start(struct rtfit_error *error)
{
    const char *conflict = NULL;

    if (is_accel_sim() && strcmp(path, "call") == 0)
        conflict = "format=accel-sim has no path=call";
    if (!is_accel_sim() && accel_sim_folder)
        conflict = "the option folder needs format=accel-sim";
    if (conflict)
        snprintf(error->message, sizeof(error->message), "%s", conflict);
    return !conflict && (!accel_sim_folder || accel_sim_open_folder(error));
}

static void print_access(const struct rtfit_launch *launch, const struct rtfit_trace *access)
{
    FILE *out = rtfit_tool_output();
    bool json = rtfit_tool_wants_json();
    uint64_t addresses[WARP_THREADS];
    unsigned count = addresses_of(access, addresses);

    print_trace(launch, access, out);
    fprintf(out, json ? ", \"bytes\": %u, \"addresses\": [" : " bytes %u at",
            access->instruction->access_bytes);
    for (unsigned i = 0; i < count; i++) {
        if (json)
            fprintf(out, "%s%" PRIu64, i > 0 ? ", " : "", addresses[i]);
        else
            fprintf(out, " 0x%" PRIx64, addresses[i]);
    }
    fputs(json ? "]}\n" : "\n", out);
}

static void trace(const struct rtfit_launch *launch, const struct rtfit_trace *step)
{
    if (is_accel_sim())
        accel_sim_add(launch, step);
    else if (step->record->mask != 0)
        print_access(launch, step);
}

static void launch_end(const struct rtfit_launch *launch)
{
    warn_of_counted_accesses(launch, "traced");
    if (is_accel_sim())
        accel_sim_end(launch);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "the addresses of every access to global memory",
    .options = options,
    .device_code = DEVICE_CODE,
    .instrument = instrument,
    .start = start,
    .trace = trace,
    .launch_end = launch_end,
};
