/* Runs the command that the first words name. */
#include <string.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/terminal.h"

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(int argc, char **argv)
{
    struct rtfit_error error;
    int used;

    if (argc < 2 || (argc == 2 && is_command_group(argv[1]))) {
        print_commands(stderr);
        return STATUS_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("rtfit " RTFIT_VERSION);
        return STATUS_HOLDS;
    }
    const struct command *command = command_named(&argv[1], &used);

    if (command)
        return command->run(command, argc - used, argv + used);
    if (asks_for_help(argv[is_command_group(argv[1]) ? 2 : 1])) {
        print_commands(stdout);
        return STATUS_HOLDS;
    }
    explain_unknown_command(&argv[1], &error);
    log_note("%s", error.message);
    return STATUS_ERROR;
}

int main(int argc, char **argv)
{
    terminal_open();
    int status = dispatch(argc, argv);

    terminal_clear_progress();
    /* A verdict whose figures were lost on the way must not pass. */
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("rtfit: cannot write the results");
        return STATUS_ERROR;
    }
    return status;
}
