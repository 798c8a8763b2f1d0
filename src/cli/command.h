/* What a command is made of, and the parts that all commands share. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

enum status {
    STATUS_HOLDS = 0,
    STATUS_VIOLATED = 1,
    STATUS_ERROR = 2,
    /* For commands that otherwise return their program's status, as timeout(1) has them. */
    STATUS_OWN_FAILURE = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    /* Plus the number of the signal, as shells have it. */
    STATUS_SIGNALLED = 128,
};

/* Stores an option's `text` in `field`, a member of the command's settings. */
typedef bool option_parser(const char *text, void *field, struct rtfit_error *error);

struct command_option {
    const char *name;
    /* The short form, or 0. */
    char letter;
    /* What the help calls its value, or NULL where it takes none. */
    const char *value_name;
    option_parser *parse;
    /* offsetof the field in the command's settings. */
    size_t offset;
    const char *help;
    /* Values for a shell to offer, with spaces between them, or NULL. */
    const char *choices;
};

struct command {
    /* One word or two: "predict", "gpu list". */
    const char *name;
    const char *summary;
    const char *usage;
    const char *example;
    /* A paragraph for --help and the man page, and the command's page in docs/. */
    const char *details;
    const char *manual;
    /* Operands for a shell to offer, with spaces between them, or NULL. */
    const char *choices;
    /* Ended by an entry with no name. */
    const struct command_option *options;
    /* The first operand begins a program's command line, so no option of ours follows it. */
    bool operands_are_program;
    /* It may then be left out. */
    bool program_is_optional;
    /* What follows "--" is a program's command line, and not more operands. */
    bool takes_program;
    /* Its status is its program's, so its own failures are STATUS_OWN_FAILURE. */
    bool returns_program_status;
    /* argv[0] is the command's last word. Returns the exit status. */
    int (*run)(const struct command *command, int argc, char **argv);
};

/* What is left of the command line once the options are read. Both point into argv. */
struct operands {
    char **items;
    size_t count;
    /* What follows "--", ended by NULL, or NULL where there is nothing. */
    char **program;
};

/* Fills `settings`, which hold the defaults. After --help it prints the help and exits. */
bool command_parse(const struct command *command, int argc, char **argv, void *settings,
                   struct operands *operands, struct rtfit_error *error);

struct option_form {
    char text[64];
};

/* "--budget BUDGET" */
struct option_form option_form(const struct command_option *option);
void command_print_help(const struct command *command, FILE *out);

/* Prints the error and returns the command's status for one. */
int command_failed(const struct command *command, const struct rtfit_error *error);

#endif
