/* Every command. Each is one file, a line here and a row in main.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command doctor_command;
extern const struct command record_command;
extern const struct command predict_command;
extern const struct command run_command;
extern const struct command verify_command;
extern const struct command footprint_command;
extern const struct command probe_command;
extern const struct command gpu_list_command;
extern const struct command gpu_disasm_command;
extern const struct command gpu_run_command;
extern const struct command gpu_check_command;
extern const struct command gpu_patch_command;
extern const struct command gpu_selftest_command;

#endif
