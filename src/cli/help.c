#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/man_pages.h"
#include "cli/option_types.h"

struct settings {
    const char *man_folder;
    bool complete;
};

static const struct command_option options[] = {
    {"man-pages", 0, "FOLDER", option_text, offsetof(struct settings, man_folder),
     "write every man page there"},
    {"complete", 0, NULL, option_flag, offsetof(struct settings, complete),
     "for a shell: list what the last of the words after -- may become"},
    {0},
};

static bool print_help(const struct operands *operands, struct rtfit_error *error)
{
    char *words[3] = {0};
    int used;

    for (size_t i = 0; i < operands->count && i < 2; i++)
        words[i] = operands->items[i];
    if (!words[0] || (!words[1] && is_command_group(words[0]))) {
        print_commands(stdout);
        return true;
    }
    const struct command *command = command_named(words, &used);

    if (command)
        command_print_help(command, stdout);
    else
        explain_unknown_command(words, error);
    return command != NULL;
}

static int help(const struct command *command, int argc, char **argv)
{
    struct settings settings = {0};
    struct operands operands;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &operands, &error);

    if (ok && settings.complete)
        print_completions(operands.program ? operands.program : (char *[]){"", NULL}, stdout);
    else if (ok && settings.man_folder)
        ok = write_man_pages(settings.man_folder, &error);
    else if (ok)
        ok = print_help(&operands, &error);
    return ok ? STATUS_HOLDS : command_failed(command, &error);
}

const struct command help_command = {
    .name = "help",
    .summary = "Show a command's options and an example",
    .usage = "[COMMAND]",
    .example = "rtfit help gpu run",
    .details = "With no command, it lists them all. The man pages and the shell's completion are "
               "made from the same text.",
    .options = options,
    .takes_program = true,
    .run = help,
};
