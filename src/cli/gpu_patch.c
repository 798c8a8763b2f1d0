/* rtfit gpu patch: one cubin with a tool's probes in it, as `gpu run` would load it. */
#include <malloc.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "gpu/binary/selection.h"
#include "report/gpu_patch.h"
#include "target/gpu/tool_file.h"

#define LARGEST_MMAP_THRESHOLD (32 << 20)

struct settings {
    struct gpu_selection selection;
    const char *tool;
    struct option_list tool_options;
    const char *output;
    bool keep_occupancy;
    bool json;
};

struct job {
    struct settings settings;
    const char *path;
    struct tool_file tool;
    struct rtfit_gpu_binary *binary;
    struct rtfit_cubin *cubin;
    struct rtfit_cubin *device_code;
    struct rtfit_rewrite *rewrite;
    struct rtfit_cubin *patched;
    size_t refused_count;
};

#define AT(member) offsetof(struct settings, member)

static const struct command_option options[] = {
    {"tool", 0, "NAME", option_text, AT(tool), "a shipped tool, such as instr-count, or a path",
     "instr-count opcode-hist mem-trace mem-divergence reg-trace replace-fmul traffic"},
    {"option", 0, "NAME=VALUE", option_texts, AT(tool_options), "set an option of the tool's"},
    {"output", 'o', "FILE", option_text, AT(output), "where to write the patched cubin"},
    {"arch", 'a', "ARCH", option_text, AT(selection.arch),
     "the cubin for this architecture, such as sm_87"},
    {"image", 'i', "NUMBER", option_count, AT(selection.image),
     "this image, as 'rtfit gpu list' numbers them"},
    {"function", 'f', "TEXT", option_text, AT(selection.function),
     "only the kernels with TEXT in their name"},
    {"keep-occupancy", 0, NULL, option_flag, AT(keep_occupancy),
     "spill registers rather than lower the occupancy"},
    {"json", 0, NULL, option_flag, AT(json), "print the result as JSON"},
    {0},
};

static bool parse(const struct command *command, int argc, char **argv, struct job *job,
                  struct rtfit_error *error)
{
    struct operands operands;

    if (!command_parse(command, argc, argv, &job->settings, &operands, error))
        return false;
    if (operands.count != 1 || operands.program || !job->settings.tool || !job->settings.output)
        return FAIL(error, "give one file, --tool and -o; see 'rtfit gpu patch --help'");
    job->path = operands.items[0];
    return !file_is_same(job->path, job->settings.output) ||
           FAIL(error, "-o %s would replace the original", job->settings.output);
}

static bool open_tool(struct job *job, struct rtfit_error *error)
{
    const struct option_list *given = &job->settings.tool_options;
    char *words[OPTION_LIST_CAPACITY + 1] = {0};

    memcpy(words, given->items, given->count * sizeof(words[0]));
    return tool_file_open(job->settings.tool, words, &job->tool, error);
}

static bool open_cubin(struct job *job, struct rtfit_error *error)
{
    const struct gpu_selection *selection = &job->settings.selection;
    size_t count = 0;
    size_t found = 0;

    if (!selection_check(selection, job->binary, error))
        return false;
    for (size_t i = 0; i < rtfit_gpu_binary_image_count(job->binary); i++) {
        const struct rtfit_gpu_image *image = rtfit_gpu_binary_image_at(job->binary, i);

        if (image->kind == RTFIT_GPU_IMAGE_CUBIN && selection_has_image(selection, image)) {
            found = i;
            count++;
        }
    }
    if (count == 0)
        return FAIL(error, "no machine code to patch: compile it with ptxas, or use 'gpu run'");
    if (count > 1)
        return FAIL(error, "it has %zu cubins: pick one with --arch or --image", count);
    return rtfit_gpu_binary_open_cubin(job->binary, found, &job->cubin, error);
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    const struct job *job = user;

    job->tool.tool.instrument(patch, job->tool.tool.user);
}

static bool select_kernel(const struct rtfit_cubin_function *kernel, void *user)
{
    const struct job *job = user;

    return selection_has_function(&job->settings.selection, kernel->name);
}

/* A tool may need its device code only with some options, so its lack is told with a refusal. */
static bool rewrite(struct job *job, struct rtfit_error *lack, struct rtfit_error *error)
{
    struct rtfit_rewrite_options how = {sizeof(how), instrument, select_kernel, job,
                                        .keep_occupancy = job->settings.keep_occupancy};

    if (job->tool.tool.device_code)
        tool_file_device_code(&job->tool, job->cubin, &job->device_code, lack);
    how.device_code = job->device_code;
    return rtfit_rewrite_open(job->cubin, &how, &job->rewrite, error);
}

static bool patch(struct job *job, struct rtfit_error *error)
{
    struct rtfit_error lack = {0};

    if (!open_cubin(job, error) || !rewrite(job, &lack, error))
        return FAIL_AT(error, "%s", job->path);
    const struct rtfit_rewrite_info *info = rtfit_rewrite_info(job->rewrite);

    if (!rtfit_cubin_open(info->image, info->image_bytes, &job->patched, error))
        return false;
    struct gpu_patch_result result = {job->cubin, job->patched, info, job->settings.output};

    job->refused_count = gpu_patch_kernel_count(&result, RTFIT_REWRITE_REFUSED);
    if (job->refused_count + gpu_patch_kernel_count(&result, RTFIT_REWRITE_PATCHED) == 0)
        return FAIL(error, "%s has no kernel%s", job->path,
                    job->settings.selection.function ? " with that in its name" : "");
    if (job->refused_count > 0 && lack.message[0])
        log_warning("%s", lack.message);
    if (!file_replace(job->settings.output, info->image, info->image_bytes, error))
        return false;
    if (job->settings.json)
        return json_print(json_of_gpu_patch(&result), stdout, error);
    print_gpu_patch(&result, stdout);
    return true;
}

/* Each function takes megabytes and frees them, which malloc would return and fault in again. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_MMAP_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct job job = {.settings.selection.image = EVERY_IMAGE};
    struct rtfit_error error;

    keep_freed_memory();
    bool ok = parse(command, argc, argv, &job, &error) && open_tool(&job, &error) &&
              rtfit_gpu_binary_open(job.path, &job.binary, &error) && patch(&job, &error);

    rtfit_cubin_close(job.patched);
    rtfit_rewrite_close(job.rewrite);
    rtfit_cubin_close(job.device_code);
    rtfit_cubin_close(job.cubin);
    rtfit_gpu_binary_close(job.binary);
    if (!ok)
        return command_failed(command, &error);
    return job.refused_count > 0 ? STATUS_VIOLATED : STATUS_HOLDS;
}

const struct command gpu_patch_command = {
    .name = "gpu patch",
    .summary = "Put a tool's probes into GPU machine code, and check the result",
    .usage = "FILE --tool NAME -o OUT [OPTION]...",
    .example = "rtfit gpu patch libdetect.so --arch sm_87 --tool mem-trace -o traced.cubin",
    .details = "Does offline what gpu run does as a kernel is launched, so that the result can be "
               "read or checked. It needs no GPU.",
    .manual = "gpu-rewriter.md",
    .options = options,
    .run = run,
};
