/* launcher FUNCTION PROGRAM ARGUMENT: starts the program with that function of libc. */
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/wait.h>

#include "scenario.h"

static bool is(const char *function, const char *name)
{
    return strcmp(function, name) == 0;
}

static void replace_self(const char *function, char *const argv[])
{
    if (is(function, "execve"))
        execve(argv[0], argv, environ);
    if (is(function, "execv"))
        execv(argv[0], argv);
    if (is(function, "execvp"))
        execvp(argv[0], argv);
    if (is(function, "execvpe"))
        execvpe(argv[0], argv, environ);
    if (is(function, "execl"))
        execl(argv[0], argv[0], argv[1], NULL);
    if (is(function, "execle"))
        execle(argv[0], argv[0], argv[1], NULL, environ);
    if (is(function, "execlp"))
        execlp(argv[0], argv[0], argv[1], NULL);
    if (is(function, "fexecve"))
        fexecve(open(argv[0], O_RDONLY), argv, environ);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    const char *function = argv[1];
    char *const *command = argv + 2;

    /* A failed exec is not the start of anything. */
    REQUIRE(execv("/no/such/program", command) == -1);
    replace_self(function, command);
    if (is(function, "posix_spawn"))
        SUCCEEDS(posix_spawn(NULL, command[0], NULL, NULL, command, environ));
    if (is(function, "posix_spawnp"))
        SUCCEEDS(posix_spawnp(NULL, command[0], NULL, NULL, command, environ));
    if (is(function, "bare_system")) {
        SUCCEEDS(clearenv());
        return system("exit 0");
    }
    int status = 1;

    wait(&status);
    return status != 0;
}
