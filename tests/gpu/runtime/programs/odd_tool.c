/* A tool that says which of its callbacks run, and misbehaves as it is told to. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rtfit/gpu_tool.h>

static const char *fault = "none";
static const char *windows = "no";
static uint64_t records;

static const struct rtfit_tool_option options[] = {
    {"fault", &fault, "none|start|call|stall", "what to get wrong"},
    {"windows", &windows, "no|yes", "say where shared and local memory lie"},
    {0},
};

static void say(const char *what)
{
    fprintf(rtfit_tool_output(), "%s\n", what);
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    (void)user;
    if (strcmp(fault, "call") == 0)
        rtfit_patch_call(patch, (struct rtfit_site){0}, "absent", NULL, 0);
    if (strcmp(rtfit_flow_info(rtfit_patch_flow(patch))->function->name, "vector_add") != 0)
        return;
    say("instrument");
    rtfit_patch_trace(patch, (struct rtfit_site){0}, &(struct rtfit_value){RTFIT_VALUE_LAUNCH}, 1);
}

static bool start(struct rtfit_error *error)
{
    say("start");
    snprintf(error->message, sizeof(error->message), "it was told to fail");
    return strcmp(fault, "start") != 0;
}

static void end(void)
{
    say("end");
}

static void context_start(void *context)
{
    say(context ? "context_start" : "no context");
}

static void context_end(void *context)
{
    say(context ? "context_end" : "no context");
}

static void driver_call_entry(const struct rtfit_driver_call *call)
{
    if (strcmp(call->name, "cuMemcpyHtoD") == 0)
        fprintf(rtfit_tool_output(), "copy of %" PRIu64 "\n", call->arguments[2]);
}

static void driver_call_exit(const struct rtfit_driver_call *call)
{
    if (strcmp(call->name, "cuMemcpyHtoD") == 0)
        fprintf(rtfit_tool_output(), "copied with %u\n", call->result);
}

static void say_windows(void)
{
    struct rtfit_error error;
    uint64_t shared;
    uint64_t local;

    if (rtfit_tool_find_windows(&shared, &local, &error))
        fprintf(rtfit_tool_output(), "shared %#" PRIx64 ", local %#" PRIx64 "\n", shared, local);
    else
        say(error.message);
}

/* Launches of 96 threads run as they are. */
static void launch_begin(struct rtfit_launch *launch)
{
    launch->value = (uint64_t) * (const int *)launch->parameters[3];
    launch->instrumented = launch->value != 96;
    records = 0;
    if (strcmp(windows, "yes") == 0)
        say_windows();
}

/* The stand-in fills this file once the kernel has ended. */
static void wait_for_kernel(void)
{
    const char *path = getenv("STANDIN_CUDA_COUNTS");
    struct stat status;

    for (int i = 0; path && i < 6000 && (stat(path, &status) != 0 || status.st_size == 0); i++)
        usleep(10000);
}

static void trace(const struct rtfit_launch *launch, const struct rtfit_trace *step)
{
    if (strcmp(fault, "stall") == 0)
        wait_for_kernel();
    records += step->values[0] == launch->value;
}

static void launch_end(const struct rtfit_launch *launch)
{
    fprintf(rtfit_tool_output(), "%" PRIu64 " of %" PRIu64 " records with %" PRIu64 "\n", records,
            records + launch->lost_records, launch->value);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .options = options,
    .device_code = "absent.fatbin",
    .instrument = instrument,
    .start = start,
    .end = end,
    .context_start = context_start,
    .context_end = context_end,
    .driver_call_entry = driver_call_entry,
    .driver_call_exit = driver_call_exit,
    .launch_begin = launch_begin,
    .trace = trace,
    .launch_end = launch_end,
};
