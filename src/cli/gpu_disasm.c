/* rtfit gpu disasm: the machine code in a binary. */
#include <inttypes.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "gpu/binary/selection.h"
#include "report/gpu_disasm.h"

struct settings {
    struct gpu_selection selection;
    struct disasm_columns columns;
};

struct disassembly {
    const struct command *command;
    struct settings settings;
    const char *path;
    struct rtfit_gpu_binary *binary;
    size_t cubin_count;
    size_t shown_count;
    size_t damaged_count;
    uint64_t unknown_count;
    /* The cubins whose architecture cannot be decoded, and the reason for the last. */
    size_t skipped_count;
    struct rtfit_error why_skipped;
};

static const struct command_option options[] = {
    {"arch", 'a', "ARCH", option_text, offsetof(struct settings, selection.arch),
     "only the code for this architecture, such as sm_87"},
    {"image", 'i', "NUMBER", option_count, offsetof(struct settings, selection.image),
     "only this image, as 'rtfit gpu list' numbers them"},
    {"function", 'f', "TEXT", option_text, offsetof(struct settings, selection.function),
     "only the functions with TEXT in their name"},
    {"bits", 0, NULL, option_flag, offsetof(struct settings, columns.bits),
     "also each instruction's two 64-bit words"},
    {"control", 0, NULL, option_flag, offsetof(struct settings, columns.control),
     "also each instruction's stall count and scoreboards"},
    {0},
};

static void show_cubin(struct disassembly *job, const struct rtfit_gpu_image *image,
                       const struct rtfit_sass_isa *isa, const struct rtfit_cubin *cubin)
{
    size_t shown_before = job->shown_count;

    for (size_t i = 0; i < rtfit_cubin_function_count(cubin) && !ferror(stdout); i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(cubin, i);

        if (!selection_has_function(&job->settings.selection, function->name))
            continue;
        if (job->shown_count++ == shown_before)
            printf("%sImage %zu: %s\n", shown_before ? "\n" : "", image->index, image->arch);
        job->unknown_count += print_disassembly(isa, function, job->settings.columns, stdout);
    }
}

/* An image that is damaged or of another architecture does not hide those that follow it. */
static void show_image(struct disassembly *job, const struct rtfit_gpu_image *image)
{
    const struct rtfit_sass_isa *isa;
    struct rtfit_cubin *cubin;
    struct rtfit_error damage;

    job->cubin_count++;
    if (!rtfit_sass_isa_get(image->sm, &isa, &job->why_skipped)) {
        job->skipped_count++;
    } else if (!rtfit_gpu_binary_open_cubin(job->binary, image->index, &cubin, &damage)) {
        command_failed(job->command, &damage);
        job->damaged_count++;
    } else {
        show_cubin(job, image, isa, cubin);
        rtfit_cubin_close(cubin);
    }
}

/* Says what the listing leaves out, and fails where that is everything. */
static bool account(const struct disassembly *job, struct rtfit_error *error)
{
    const char *function = job->settings.selection.function;

    if (job->cubin_count == 0)
        return FAIL(error, "no machine code, only PTX or other code that is yet to be compiled");
    if (job->skipped_count == job->cubin_count)
        return FAIL(error, "%s", job->why_skipped.message);
    if (job->skipped_count > 0)
        log_warning("%zu of %zu cubins are not shown: %s", job->skipped_count, job->cubin_count,
                    job->why_skipped.message);
    if (job->unknown_count > 0)
        log_warning(
            "instructions that are not known, and shown as UNKNOWN with their bits: %" PRIu64,
            job->unknown_count);
    if (job->shown_count > 0 || job->damaged_count > 0)
        return true;
    return function ? FAIL(error, "no function has '%s' in its name", function)
                    : FAIL(error, "its machine code has no functions");
}

static bool disassemble(struct disassembly *job, struct rtfit_error *error)
{
    if (!selection_check(&job->settings.selection, job->binary, error))
        return false;
    for (size_t i = 0; i < rtfit_gpu_binary_image_count(job->binary); i++) {
        const struct rtfit_gpu_image *image = rtfit_gpu_binary_image_at(job->binary, i);

        if (image->kind == RTFIT_GPU_IMAGE_CUBIN &&
            selection_has_image(&job->settings.selection, image))
            show_image(job, image);
    }
    return account(job, error);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct disassembly job = {.command = command, .settings.selection.image = EVERY_IMAGE};
    struct operands operands;
    struct rtfit_error error;

    if (!command_parse(command, argc, argv, &job.settings, &operands, &error))
        return command_failed(command, &error);
    if (operands.count != 1 || operands.program) {
        error_set(&error, 0, "give one file; see 'rtfit gpu disasm --help'");
        return command_failed(command, &error);
    }
    job.path = operands.items[0];
    if (!rtfit_gpu_binary_open(job.path, &job.binary, &error))
        return command_failed(command, &error);
    bool ok = disassemble(&job, &error) || FAIL_AT(&error, "%s", job.path);

    rtfit_gpu_binary_close(job.binary);
    if (!ok)
        return command_failed(command, &error);
    return job.damaged_count > 0 ? STATUS_ERROR : STATUS_HOLDS;
}

const struct command gpu_disasm_command = {
    .name = "gpu disasm",
    .summary = "Print the GPU machine code in a binary",
    .usage = "FILE [OPTION]...",
    .example = "rtfit gpu disasm libdetect.so --arch sm_87 --function sobel",
    .options = options,
    .run = run,
};
