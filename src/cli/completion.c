#include "cli/completion.h"

#include <string.h>

#include "cli/commands.h"

/* Offers each of the `choices`, which spaces separate, that begins with what was typed. */
static void offer_choices(const char *choices, const char *typed, FILE *out)
{
    while (choices && *choices) {
        size_t length = strcspn(choices, " ");

        if (strlen(typed) <= length && strncmp(choices, typed, strlen(typed)) == 0)
            fprintf(out, "%.*s\n", (int)length, choices);
        choices += length + (choices[length] == ' ');
    }
}

/* `group` is the first word of two, or NULL. */
static void offer_commands(const char *group, const char *typed, FILE *out)
{
    char previous[32] = "";

    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        char first[sizeof(previous)];
        size_t length = strcspn(name, " ");

        snprintf(first, sizeof(first), "%.*s", (int)length, name);
        if (!group && strcmp(first, previous) != 0)
            offer_choices(first, typed, out);
        else if (group && name[length] && strcmp(first, group) == 0)
            offer_choices(name + length + 1, typed, out);
        memcpy(previous, first, sizeof(previous));
    }
}

static void offer_options(const struct command *command, const char *typed, FILE *out)
{
    offer_choices("--help", typed, out);
    for (const struct command_option *option = command->options; option->name; option++) {
        char form[64];

        snprintf(form, sizeof(form), "--%s", option->name);
        offer_choices(form, typed, out);
    }
}

static const struct command_option *find_option(const struct command *command, const char *word)
{
    for (const struct command_option *option = command->options; option->name; option++) {
        if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, option->name) == 0)
            return option;
        if (option->letter && word[0] == '-' && word[1] == option->letter && !word[2])
            return option;
    }
    return NULL;
}

/* `words` follow the command's name, and there is at least one. */
static void offer_arguments(const struct command *command, char **words, FILE *out)
{
    const struct command_option *option = NULL;

    for (; words[1]; words++) {
        if (strcmp(*words, "--") == 0)
            return;
        option = find_option(command, *words);
    }
    if (option && option->value_name)
        offer_choices(option->choices, *words, out);
    else if (**words == '-')
        offer_options(command, *words, out);
    else
        offer_choices(command->choices, *words, out);
}

void print_completions(char **words, FILE *out)
{
    int used = 0;

    if (words[1] && strcmp(words[0], "help") == 0 && words[1][0] != '-')
        words++;
    const struct command *command = command_named(words, &used);

    if (!words[1])
        offer_commands(NULL, words[0], out);
    else if (command && words[used])
        offer_arguments(command, words + used, out);
    else if (!words[2])
        offer_commands(words[0], words[1], out);
}
