/* Every command. Each is one file, a line here and a row in commands.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

#define RTFIT_SUMMARY "Memory use, memory bandwidth and deadlines of unmodified programs"

extern const struct command doctor_command;
extern const struct command record_command;
extern const struct command predict_command;
extern const struct command plan_command;
extern const struct command run_command;
extern const struct command apply_command;
extern const struct command verify_command;
extern const struct command load_command;
extern const struct command calibrate_command;
extern const struct command footprint_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command probe_command;
extern const struct command gpu_list_command;
extern const struct command gpu_disasm_command;
extern const struct command gpu_run_command;
extern const struct command gpu_check_command;
extern const struct command gpu_patch_command;
extern const struct command gpu_selftest_command;
extern const struct command help_command;

/* Ended by NULL. */
extern const struct command *const commands[];

/* The command that the first one or two of `words`, which end with NULL, spell. Or NULL. */
const struct command *command_named(char **words, int *used);
/* Whether it is the first word of commands that have two. */
bool is_command_group(const char *word);
/* Says that the words are no command, and which was meant. */
void explain_unknown_command(char **words, struct rtfit_error *error);
void print_commands(FILE *out);

#endif
