/*
 * Announces each program before it starts. One that never reports in was not traced: it is static
 * or setuid, or was given another environment. libc's own calls between these functions cannot be
 * intercepted, so each has a hook.
 */
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inject/hooks/emit.h"
#include "inject/hooks/loader.h"

static void announce(pid_t pid, const char *path)
{
    struct trace_record record = {
        .type = TRACE_EXECUTING, .process = (uint32_t)getpid(), .owner = (uint64_t)pid};

    emit_text(&record, path ? path : "");
}

static void before_exec(const char *path)
{
    if (emit_is_own_process())
        emit_usage(TRACE_LEAVING);
    announce(getpid(), path);
}

static int exec_failed(int result)
{
    emit(&(struct trace_record){.type = TRACE_EXEC_FAILED, .process = (uint32_t)getpid()});
    return result;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    before_exec(path);
    return exec_failed(NEXT(execve)(path, argv, envp));
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    before_exec(file);
    return exec_failed(NEXT(execvpe)(file, argv, envp));
}

EXPORT int execv(const char *path, char *const argv[])
{
    before_exec(path);
    return exec_failed(NEXT(execv)(path, argv));
}

EXPORT int execvp(const char *file, char *const argv[])
{
    before_exec(file);
    return exec_failed(NEXT(execvp)(file, argv));
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    before_exec(argv[0]);
    return exec_failed(NEXT(fexecve)(fd, argv, envp));
}

/* Only glibc 2.34 and later have a function to pass this one on to. */
EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    before_exec(path);
    return exec_failed((int)syscall(SYS_execveat, fd, path, argv, envp, flags));
}

static size_t count_arguments(const char *first, va_list *rest)
{
    size_t count = 0;
    va_list copy;

    va_copy(copy, *rest);
    for (const char *argument = first; argument; argument = va_arg(copy, const char *))
        count++;
    va_end(copy);
    return count;
}

/* `exec` is execve or execvpe. With `has_environment`, that follows the arguments' NULL. */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list *rest,
                     bool has_environment)
{
    size_t count = count_arguments(first, rest);
    char *argv[count + 1];

    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(*rest, char *);
    return exec(path, argv, has_environment ? va_arg(*rest, char **) : environ);
}

EXPORT int execl(const char *path, const char *arg, ...)
{
    va_list rest;

    va_start(rest, arg);
    int result = exec_list(execve, path, arg, &rest, false);

    va_end(rest);
    return result;
}

EXPORT int execle(const char *path, const char *arg, ...)
{
    va_list rest;

    va_start(rest, arg);
    int result = exec_list(execve, path, arg, &rest, true);

    va_end(rest);
    return result;
}

EXPORT int execlp(const char *file, const char *arg, ...)
{
    va_list rest;

    va_start(rest, arg);
    int result = exec_list(execvpe, file, arg, &rest, false);

    va_end(rest);
    return result;
}

static int spawn(__typeof__(posix_spawn) *real, pid_t *pid, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const argv[], char *const envp[])
{
    pid_t unwanted;
    pid_t *child = pid ? pid : &unwanted;
    int result = real(child, path, actions, attributes, argv, envp);

    if (result == 0)
        announce(*child, path);
    return result;
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return spawn(NEXT(posix_spawn), pid, path, actions, attrp, argv, envp);
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return spawn(NEXT(posix_spawnp), pid, file, actions, attrp, argv, envp);
}

/* system and popen do not say which process they start, so the environment is all there is. */
static void before_shell(void)
{
    static _Atomic bool said;
    const char *preload = getenv("LD_PRELOAD");

    if (!getenv(CHANNEL_VARIABLE) || !preload || !strstr(preload, HOOKS_NAME))
        emit_gap(&said, "ran a shell command after it had taken the hooks out of its environment, "
                        "so that command was not traced");
}

EXPORT int system(const char *command)
{
    before_shell();
    return NEXT(system)(command);
}

EXPORT FILE *popen(const char *command, const char *modes)
{
    before_shell();
    return NEXT(popen)(command, modes);
}
