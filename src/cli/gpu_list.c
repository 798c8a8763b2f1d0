/* rtfit gpu list: the kernels in a binary, and what each needs. */
#include "report/gpu_list.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "gpu/binary/extract.h"

struct settings {
    struct gpu_selection selection;
    const char *folder;
    bool json;
};

struct listing {
    const struct command *command;
    const struct settings *settings;
    const struct gpu_list_format *format;
    const char *path;
    struct rtfit_gpu_binary *binary;
    size_t shown_count;
    size_t damaged_count;
};

static const struct command_option options[] = {
    {"arch", 'a', "ARCH", option_text, offsetof(struct settings, selection.arch),
     "only the code for this architecture, such as sm_87"},
    {"image", 'i', "NUMBER", option_count, offsetof(struct settings, selection.image),
     "only this image"},
    {"function", 'f', "TEXT", option_text, offsetof(struct settings, selection.function),
     "only the functions with TEXT in their name"},
    {"extract", 'x', "FOLDER", option_text, offsetof(struct settings, folder),
     "also write each cubin and PTX that is listed to a file there"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print JSON"},
    {0},
};

static bool show(struct listing *listing, const struct inventory *inventory, const char *damage,
                 struct rtfit_error *error)
{
    const char *folder = listing->settings->folder;

    if (!listing->format->print(inventory, damage, listing->shown_count++ == 0, stdout, error))
        return false;
    if (!folder || (!inventory->cubin && !inventory->ptx))
        return true;
    fflush(stdout);
    return extract_image(listing->binary, inventory->image, listing->path, folder, error);
}

/* A damaged image is reported and counted, and does not hide those that follow it. */
static bool list_image(struct listing *listing, const struct rtfit_gpu_image *image,
                       struct rtfit_error *error)
{
    const struct gpu_selection *selection = &listing->settings->selection;
    struct inventory inventory;
    struct rtfit_error damage;

    if (!inventory_take(listing->binary, image, selection, &inventory, &damage)) {
        command_failed(listing->command, &damage);
        listing->damaged_count++;
        return show(listing, &inventory, damage.message, error);
    }
    bool wanted = !selection->function || inventory.items.count > 0;
    bool ok = !wanted || show(listing, &inventory, NULL, error);

    inventory_release(&inventory);
    return ok;
}

static bool list(struct listing *listing, struct rtfit_error *error)
{
    const struct gpu_selection *selection = &listing->settings->selection;

    if (!selection_check(selection, listing->binary, error))
        return FAIL_AT(error, "%s", listing->path);
    for (size_t i = 0; i < rtfit_gpu_binary_image_count(listing->binary); i++) {
        const struct rtfit_gpu_image *image = rtfit_gpu_binary_image_at(listing->binary, i);

        if (selection_has_image(selection, image) && !list_image(listing, image, error))
            return false;
    }
    if (listing->shown_count == 0)
        return FAIL(error, "%s: no function has '%s' in its name", listing->path,
                    selection->function);
    listing->format->end(stdout);
    return true;
}

static bool parse(const struct command *command, int argc, char **argv, struct settings *settings,
                  const char **path, struct rtfit_error *error)
{
    struct operands operands;

    if (!command_parse(command, argc, argv, settings, &operands, error))
        return false;
    if (operands.count != 1 || operands.program)
        return FAIL(error, "give one file; see 'rtfit gpu list --help'");
    *path = operands.items[0];
    return true;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {.selection.image = EVERY_IMAGE};
    struct listing listing = {.command = command, .settings = &settings};
    struct rtfit_error error;

    if (!parse(command, argc, argv, &settings, &listing.path, &error) ||
        !rtfit_gpu_binary_open(listing.path, &listing.binary, &error))
        return command_failed(command, &error);
    listing.format = settings.json ? &gpu_list_json : &gpu_list_text;
    bool ok = list(&listing, &error);

    rtfit_gpu_binary_close(listing.binary);
    if (!ok)
        return command_failed(command, &error);
    return listing.damaged_count > 0 ? STATUS_ERROR : STATUS_HOLDS;
}

const struct command gpu_list_command = {
    .name = "gpu list",
    .summary = "List the GPU kernels in a binary, with their registers and memory",
    .usage = "FILE [OPTION]...",
    .example = "rtfit gpu list libdetect.so --arch sm_87",
    .details =
        "FILE is a program, a library, a fatbin or a cubin. It needs no GPU and no CUDA toolkit.",
    .manual = "gpu-binaries.md",
    .options = options,
    .run = run,
};
