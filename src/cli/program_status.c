#include "cli/program_status.h"

#include <sys/wait.h>

#include "base/log.h"
#include "target/program.h"

int status_of_program(const char *name, int wait_status)
{
    struct rtfit_error how;

    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    if (!check_exit_status(name, wait_status, &how))
        log_note("%s", how.message);
    return STATUS_SIGNALLED + WTERMSIG(wait_status);
}

int status_of_failure(const struct command *command, const struct rtfit_error *error,
                      int start_error)
{
    int status = command_failed(command, error);

    if (start_error == 0)
        return status;
    return start_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
