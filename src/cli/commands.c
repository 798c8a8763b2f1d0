#include "cli/commands.h"

#include <string.h>

#include "base/spelling.h"

/* clang-format off */
const struct command *const commands[] = {
    &doctor_command,
    &record_command,
    &predict_command,
    &run_command,
    &apply_command,
    &verify_command,
    &load_command,
    &calibrate_command,
    &plan_command,
    &footprint_command,
    &report_command,
    &diff_command,
    &probe_command,
    &gpu_list_command,
    &gpu_disasm_command,
    &gpu_run_command,
    &gpu_check_command,
    &gpu_patch_command,
    &gpu_selftest_command,
    &help_command,
    NULL,
};
/* clang-format on */

static bool has_first_word(const char *name, const char *word)
{
    size_t length = strcspn(name, " ");

    return strncmp(name, word, length) == 0 && word[length] == '\0';
}

/* NULL for a name of one word. */
static const char *second_word(const char *name)
{
    const char *space = strchr(name, ' ');

    return space ? space + 1 : NULL;
}

const struct command *command_named(char **words, int *used)
{
    for (const struct command *const *command = commands; *command; command++) {
        const char *second = second_word((*command)->name);

        *used = second ? 2 : 1;
        if (has_first_word((*command)->name, words[0]) &&
            (!second || (words[1] && strcmp(second, words[1]) == 0)))
            return *command;
    }
    return NULL;
}

bool is_command_group(const char *word)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (second_word((*command)->name) && has_first_word((*command)->name, word))
            return true;
    }
    return false;
}

static const char *nearest_command(const char *first, const char *both)
{
    struct spelling of_first = {.word = first};
    struct spelling of_both = {.word = both};

    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        const char *second = second_word(name);

        if (second && strcmp(second, first) == 0)
            return name;
        spelling_offer(second ? &of_both : &of_first, name);
    }
    return of_first.nearest ? of_first.nearest : of_both.nearest;
}

void explain_unknown_command(char **words, struct rtfit_error *error)
{
    char both[128];

    snprintf(both, sizeof(both), "%s%s%s", words[0], words[1] ? " " : "", words[1] ? words[1] : "");
    const char *nearest = nearest_command(words[0], both);

    error_set(error, 0, "'%s' is not a command; ", is_command_group(words[0]) ? both : words[0]);
    if (nearest)
        error_append(error, "did you mean '%s'?", nearest);
    else
        error_append(error, "'rtfit --help' lists them");
}

void print_commands(FILE *out)
{
    fputs("Usage: rtfit COMMAND [OPTION]...\n\n" RTFIT_SUMMARY ".\n\nCommands:\n", out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-12s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'rtfit COMMAND --help' gives its options and an example.\n\n"
          "Example:\n  rtfit record -o app.rtfit -- ./app && rtfit predict app.rtfit\n",
          out);
}
