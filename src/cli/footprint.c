/* rtfit footprint: how much memory a recorded program takes under an allocator model. */
#include "report/footprint.h"
#include "cli/commands.h"
#include "cli/memory_options.h"
#include "import/import.h"

#define MAX_ALIGNMENT_BYTES (UINT64_C(1) << 30)

struct settings {
    struct footprint_request footprint;
    struct option_list allocators;
    const char *arena_header;
    bool calls;
    bool json;
};

static bool option_alignment(const char *text, void *field, struct rtfit_error *error)
{
    const uint64_t *bytes = field;

    if (!option_bytes(text, field, error))
        return false;
    return ((*bytes & (*bytes - 1)) == 0 && *bytes <= MAX_ALIGNMENT_BYTES) ||
           FAIL(error, "'%s' must be a power of two, and at most 1GiB", text);
}

#define AT(member) offsetof(struct settings, member)

static const struct command_option options[] = {
    FOOTPRINT_OPTIONS(struct settings),
    {"calls", 0, NULL, option_flag, AT(calls), "also print the state after each call"},
    {"arena-header", 0, "FILE", option_text, AT(arena_header),
     "write each buffer's offset in one arena as a C header"},
    {"align", 0, "SIZE", option_alignment, AT(footprint.alignment_bytes),
     "the alignment of merged buffers and in the arena (default 256B)"},
    {"json", 0, NULL, option_flag, AT(json), "print JSON"},
    {0},
};

static bool answer(const struct settings *settings, int *status, struct rtfit_error *error)
{
    struct footprint footprint;
    bool ok = footprint_compute(&settings->footprint, &footprint, error);

    if (ok && settings->arena_header)
        ok = footprint_save_arena_header(&footprint, settings->arena_header, error);
    if (ok && settings->json)
        ok = footprint_print_json(&footprint, settings->calls, stdout, error);
    else if (ok)
        ok = footprint_print_text(&footprint, settings->calls, stdout, error);
    *status = footprint.verdict > LIMIT_HOLDS ? STATUS_VIOLATED : STATUS_HOLDS;
    footprint_release(&footprint);
    return ok;
}

static bool open_and_answer(const struct operands *files, struct settings *settings, int *status,
                            struct rtfit_error *error)
{
    struct recording **recordings;
    bool ok = import_open_all(files->items, files->count, &recordings, error);

    settings->footprint.recordings = recordings;
    settings->footprint.recording_count = files->count;
    settings->footprint.model_names = settings->allocators.items;
    settings->footprint.model_count = settings->allocators.count;
    ok = ok && answer(settings, status, error);
    import_close_all(recordings, files->count);
    return ok;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {footprint_defaults()};
    struct rtfit_error error;
    struct operands files;
    int status;

    if (!command_parse(command, argc, argv, &settings, &files, &error) ||
        !open_and_answer(&files, &settings, &status, &error))
        return command_failed(command, &error);
    return status;
}

const struct command footprint_command = {
    .name = "footprint",
    .summary = "Say how much memory a recorded program takes, why, and what to change",
    .usage = "FILE... [OPTION]...",
    .example = "rtfit footprint detect.rtfit --allocator tx2 --limit 1.5GiB",
    .details = "Replays the recorded allocations through a model of an allocator, which may be "
               "another board's, and adds host memory where the two share DRAM. A FILE is a "
               "recording, a PyTorch snapshot or an RMM log.",
    .manual = "footprint.md",
    .options = options,
    .run = run,
};
