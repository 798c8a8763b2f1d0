#include "cli/command.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/spelling.h"
#include "cli/terminal.h"
#include "report/paragraph.h"
#include "report/printable.h"

#define MAX_OPTIONS 40
/* getopt's code for the option at index i, unless it has a letter, is FIRST_LONG_CODE + i. */
#define FIRST_LONG_CODE 256
#define OPERAND_CODE 1

struct getopt_tables {
    struct option names[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS + 4];
};

static int option_code(const struct command *command, const struct command_option *option)
{
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - command->options);
}

static void build_tables(const struct command *command, struct getopt_tables *tables)
{
    /* '+' stops at the first operand, '-' returns operands in order, ':' silences getopt. */
    char *letter = stpcpy(tables->letters, command->operands_are_program ? "+:h" : "-:h");
    struct option *name = tables->names;

    *name++ = (struct option){"help", no_argument, NULL, 'h'};
    for (size_t i = 0; i < MAX_OPTIONS && command->options[i].name; i++) {
        const struct command_option *option = &command->options[i];

        *name++ = (struct option){option->name, option->value_name != NULL, NULL,
                                  option_code(command, option)};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value_name)
            *letter++ = ':';
    }
}

static bool refuse_long_option(const struct command *command, const char *word,
                               struct rtfit_error *error)
{
    const char *name = word + strspn(word, "-");
    char bare_name[64];
    struct spelling spelling = {.word = bare_name};

    snprintf(bare_name, sizeof(bare_name), "%.*s", (int)strcspn(name, "="), name);
    for (const struct command_option *option = command->options; option->name; option++)
        spelling_offer(&spelling, option->name);
    if (spelling.nearest && strcmp(spelling.nearest, bare_name) == 0)
        return FAIL(error, "--%s takes no value", bare_name);
    if (spelling.nearest)
        return FAIL(error, "there is no option %s; did you mean --%s?", word, spelling.nearest);
    return FAIL(error, "there is no option %s; see 'rtfit %s --help'", word, command->name);
}

static bool store_option(const struct command *command, int code, const char *word, void *settings,
                         struct rtfit_error *error)
{
    if (code == ':')
        return FAIL(error, "%s needs a value; see 'rtfit %s --help'", word, command->name);
    for (const struct command_option *option = command->options; option->name; option++) {
        if (option_code(command, option) == code)
            return option->parse(optarg, (char *)settings + option->offset, error) ||
                   FAIL_AT(error, "--%s", option->name);
    }
    if (optopt > 0 && optopt < FIRST_LONG_CODE && strncmp(word, "--", 2) != 0)
        return FAIL(error, "there is no option -%c; see 'rtfit %s --help'", optopt, command->name);
    return refuse_long_option(command, word, error);
}

bool command_parse(const struct command *command, int argc, char **argv, void *settings,
                   struct operands *operands, struct rtfit_error *error)
{
    struct getopt_tables tables = {0};
    int code;

    build_tables(command, &tables);
    /* Operands are gathered at the front of argv, over words that have been read already. */
    *operands = (struct operands){.items = argv};
    while ((code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1) {
        if (code == 'h') {
            command_print_help(command, stdout);
            exit(STATUS_HOLDS);
        }
        if (code == OPERAND_CODE)
            operands->items[operands->count++] = optarg;
        else if (!store_option(command, code, argv[optind - 1], settings, error))
            return false;
    }
    if (!command->operands_are_program && !command->takes_program) {
        while (optind < argc)
            operands->items[operands->count++] = argv[optind++];
    }
    if (optind < argc)
        operands->program = &argv[optind];
    return operands->program || !command->operands_are_program || command->program_is_optional ||
           FAIL(error, "give the program to run, as in: %s", command->example);
}

struct option_form option_form(const struct command_option *option)
{
    struct option_form form;

    snprintf(form.text, sizeof(form.text), "--%s%s%s", option->name, option->value_name ? " " : "",
             option->value_name ? option->value_name : "");
    return form;
}

void command_print_help(const struct command *command, FILE *out)
{
    int width = 0;

    fprintf(out, "Usage: rtfit %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    if (command->details) {
        print_paragraph("", command->details, out);
        fputc('\n', out);
    }
    fputs("Options:\n", out);
    for (const struct command_option *option = command->options; option->name; option++)
        width = (int)max_u64((uint64_t)width, strlen(option_form(option).text));
    for (const struct command_option *option = command->options; option->name; option++) {
        char letter[] = {'-', option->letter, ',', '\0'};
        char lead[sizeof(struct option_form) + 16];

        snprintf(lead, sizeof(lead), "  %3s %-*s  ", option->letter ? letter : "", width,
                 option_form(option).text);
        print_paragraph(lead, option->help, out);
    }
    fprintf(out, "\nExample:\n  %s\n", command->example);
}

int command_failed(const struct command *command, const struct rtfit_error *error)
{
    terminal_clear_progress();
    fprintf(stderr, "rtfit %s: ", command->name);
    print_printable(error->message, stderr);
    fputc('\n', stderr);
    return command->returns_program_status ? STATUS_OWN_FAILURE : STATUS_ERROR;
}
