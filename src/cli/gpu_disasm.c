/* rtfit gpu disasm: the machine code in a binary. */
#include <inttypes.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "gpu/binary/selection.h"
#include "report/gpu_notes.h"

struct settings {
    struct gpu_selection selection;
    struct disasm_columns columns;
    bool flow;
    bool live;
    bool lines;
};

struct disassembly {
    const struct command *command;
    struct settings settings;
    const char *path;
    struct rtfit_gpu_binary *binary;
    size_t cubin_count;
    size_t shown_count;
    size_t damaged_count;
    struct disasm_gaps gaps;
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
    {"flow", 0, NULL, option_flag, offsetof(struct settings, flow),
     "also basic blocks, the edges between them, and calls"},
    {"live", 0, NULL, option_flag, offsetof(struct settings, live),
     "also the registers in use before each instruction"},
    {"lines", 0, NULL, option_flag, offsetof(struct settings, lines), "also source lines"},
    {0},
};

static bool show_functions(struct disassembly *job, const struct rtfit_gpu_image *image,
                           const struct rtfit_sass_isa *isa, const struct rtfit_cubin *cubin,
                           struct disasm_notes notes, struct rtfit_error *error)
{
    struct disasm_columns columns = job->settings.columns;
    size_t shown_before = job->shown_count;

    for (size_t i = 0; i < rtfit_cubin_function_count(cubin) && !ferror(stdout); i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(cubin, i);

        if (!selection_has_function(&job->settings.selection, function->name))
            continue;
        if (job->shown_count++ == shown_before)
            printf("%sImage %zu: %s\n", shown_before ? "\n" : "", image->index, image->arch);
        if (!notes.flow && !notes.live && !notes.lines)
            job->gaps.unknown_instructions += print_disassembly(isa, function, columns, stdout);
        else if (!print_noted_disassembly(function, columns, notes, &job->gaps, stdout, error))
            return false;
    }
    return true;
}

static bool show_cubin(struct disassembly *job, const struct rtfit_gpu_image *image,
                       const struct rtfit_sass_isa *isa, struct rtfit_error *error)
{
    struct rtfit_source_lines *lines = NULL;
    struct rtfit_cubin *cubin;

    if (!rtfit_gpu_binary_open_cubin(job->binary, image->index, &cubin, error))
        return false;
    bool ok = !job->settings.lines || rtfit_source_lines_open(cubin, &lines, error);
    struct disasm_notes notes = {job->settings.flow, job->settings.live, lines};

    ok = ok && show_functions(job, image, isa, cubin, notes, error);
    rtfit_source_lines_close(lines);
    rtfit_cubin_close(cubin);
    return ok || FAIL_AT(error, "%s: image %zu", job->path, image->index);
}

/* An image that is damaged or of another architecture does not hide those that follow it. */
static void show_image(struct disassembly *job, const struct rtfit_gpu_image *image)
{
    const struct rtfit_sass_isa *isa;
    struct rtfit_error damage;

    job->cubin_count++;
    if (!rtfit_sass_isa_get(image->sm, &isa, &job->why_skipped)) {
        job->skipped_count++;
    } else if (!show_cubin(job, image, isa, &damage)) {
        command_failed(job->command, &damage);
        job->damaged_count++;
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
    if (job->gaps.unknown_instructions > 0)
        log_warning(
            "instructions that are not known, and shown as UNKNOWN with their bits: %" PRIu64,
            job->gaps.unknown_instructions);
    if (job->gaps.functions_without_lines > 0)
        log_warning("%zu of %zu functions have no source lines; nvcc -lineinfo records them",
                    job->gaps.functions_without_lines, job->shown_count);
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
    .details = "Prints code for sm_80 to sm_90 in the syntax of cuobjdump -sass. It needs no GPU "
               "and no CUDA toolkit.",
    .manual = "sass.md",
    .options = options,
    .run = run,
};
