/* rtfit gpu check: the faults in a binary's machine code, or in a rewrite of it. */
#include <string.h>

#include "cli/commands.h"
#include "cli/option_types.h"
#include "gpu/binary/selection.h"
#include "report/gpu_check.h"

struct settings {
    struct gpu_selection selection;
    const char *original;
    bool allow_changes;
    bool json;
};

struct job {
    struct settings settings;
    const char *path;
    struct rtfit_gpu_binary *binary;
    struct rtfit_gpu_binary *original;
    struct gpu_check_totals totals;
    json_t *findings;
};

static const struct command_option options[] = {
    {"original", 0, "FILE", option_text, offsetof(struct settings, original),
     "what it was rewritten from: also check that it still does the same"},
    {"allow-changes", 0, NULL, option_flag, offsetof(struct settings, allow_changes),
     "accept that the rewrite switches instructions of the original off"},
    {"arch", 'a', "ARCH", option_text, offsetof(struct settings, selection.arch),
     "only the code for this architecture, such as sm_87"},
    {"image", 'i', "NUMBER", option_count, offsetof(struct settings, selection.image),
     "only this image, as 'rtfit gpu list' numbers them"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print the result as JSON"},
    {0},
};

static bool starts_alike(const struct rtfit_cubin *one, const struct rtfit_cubin *other)
{
    const struct rtfit_cubin_function *first = rtfit_cubin_function_at(one, 0);

    return first ? rtfit_cubin_find_function(other, first->name) != NULL
                 : rtfit_cubin_function_count(other) == 0;
}

/* The first cubin for that architecture with that function, from the image's own number on. */
static bool open_original(const struct job *job, const struct rtfit_gpu_image *image,
                          const struct rtfit_cubin *cubin, struct rtfit_cubin **original,
                          struct rtfit_error *error)
{
    size_t count = rtfit_gpu_binary_image_count(job->original);

    for (size_t i = 0; i < count; i++) {
        const struct rtfit_gpu_image *other =
            rtfit_gpu_binary_image_at(job->original, (image->index + i) % count);

        if (other->kind != RTFIT_GPU_IMAGE_CUBIN || strcmp(other->arch, image->arch) != 0)
            continue;
        if (!rtfit_gpu_binary_open_cubin(job->original, other->index, original, error))
            return FAIL_AT(error, "the original");
        if (starts_alike(cubin, *original))
            return true;
        rtfit_cubin_close(*original);
        *original = NULL;
    }
    return FAIL(error, "%s has no cubin for %s with its functions", job->settings.original,
                image->arch);
}

static void add_result(struct job *job, const struct rtfit_gpu_image *image,
                       const struct rtfit_gpu_check *check)
{
    const struct rtfit_gpu_check_info *info = rtfit_gpu_check_info(check);

    job->totals.sums.function_count += info->function_count;
    job->totals.sums.instruction_count += info->instruction_count;
    job->totals.sums.changed_count += info->changed_count;
    job->totals.sums.finding_count += info->finding_count;
    if (job->settings.json)
        job->findings = json_with_gpu_findings(job->findings, check, image);
    else
        print_gpu_findings(check, image, stdout);
}

static bool check_image(struct job *job, const struct rtfit_gpu_image *image,
                        struct rtfit_error *error)
{
    struct rtfit_gpu_check_options how = {sizeof(how),
                                          .allow_changes = job->settings.allow_changes};
    struct rtfit_gpu_check *check = NULL;
    struct rtfit_cubin *original = NULL;
    struct rtfit_cubin *cubin = NULL;

    if (!rtfit_gpu_binary_open_cubin(job->binary, image->index, &cubin, error))
        return false;
    bool ok = !job->original || open_original(job, image, cubin, &original, error);

    how.original = original;
    ok = ok && rtfit_gpu_check_open(cubin, &how, &check, error);
    if (ok)
        add_result(job, image, check);
    rtfit_gpu_check_close(check);
    rtfit_cubin_close(original);
    rtfit_cubin_close(cubin);
    return ok || FAIL_AT(error, "%s: image %zu", job->path, image->index);
}

/* A cubin that cannot be checked does not hide those that follow it, and does not pass. */
static bool check_binary(const struct command *command, struct job *job, struct rtfit_error *error)
{
    if (!selection_check(&job->settings.selection, job->binary, error))
        return FAIL_AT(error, "%s", job->path);
    for (size_t i = 0; i < rtfit_gpu_binary_image_count(job->binary); i++) {
        const struct rtfit_gpu_image *image = rtfit_gpu_binary_image_at(job->binary, i);

        if (image->kind != RTFIT_GPU_IMAGE_CUBIN ||
            !selection_has_image(&job->settings.selection, image))
            continue;
        job->totals.cubin_count++;
        if (!check_image(job, image, error)) {
            command_failed(command, error);
            job->totals.unchecked_count++;
        }
    }
    if (job->totals.cubin_count == 0)
        return FAIL(error, "%s: no machine code, only code that is yet to be compiled", job->path);
    if (job->settings.json)
        return json_print(json_of_gpu_check(json_incref(job->findings), &job->totals), stdout,
                          error);
    if (job->totals.unchecked_count < job->totals.cubin_count)
        print_gpu_check_totals(&job->totals, stdout);
    return true;
}

static bool open_files(const struct command *command, int argc, char **argv, struct job *job,
                       struct rtfit_error *error)
{
    const struct settings *settings = &job->settings;
    struct operands operands;

    if (!command_parse(command, argc, argv, &job->settings, &operands, error))
        return false;
    if (operands.count != 1 || operands.program)
        return FAIL(error, "give one file; see 'rtfit gpu check --help'");
    if (settings->allow_changes && !settings->original)
        return FAIL(error, "--allow-changes needs --original");
    job->path = operands.items[0];
    job->totals.has_original = settings->original != NULL;
    return rtfit_gpu_binary_open(job->path, &job->binary, error) &&
           (!settings->original ||
            rtfit_gpu_binary_open(settings->original, &job->original, error));
}

static int run(const struct command *command, int argc, char **argv)
{
    struct job job = {.settings.selection.image = EVERY_IMAGE};
    struct rtfit_error error;
    bool ok = open_files(command, argc, argv, &job, &error);

    job.findings = json_array();
    ok = ok && check_binary(command, &job, &error);
    json_decref(job.findings);
    rtfit_gpu_binary_close(job.original);
    rtfit_gpu_binary_close(job.binary);
    if (!ok)
        return command_failed(command, &error);
    if (job.totals.sums.finding_count > 0)
        return STATUS_VIOLATED;
    return job.totals.unchecked_count > 0 ? STATUS_ERROR : STATUS_HOLDS;
}

const struct command gpu_check_command = {
    .name = "gpu check",
    .summary = "Check GPU machine code for faults that the GPU would not report",
    .usage = "FILE [OPTION]...",
    .example = "rtfit gpu check patched.cubin --original detect.cubin",
    .details = "Looks for faults that a rewrite can introduce, such as a missing wait or a "
               "clobbered register. It exits with 1 and names the instruction where it finds one.",
    .manual = "gpu-check.md",
    .options = options,
    .run = run,
};
