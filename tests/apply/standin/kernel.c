/*
 * Preloaded into rtfit. It hands the calls on root/sys to the stand-ins, and makes one call go
 * wrong. FAULT_AT counts, from 1, the calls that change something or save the journal. FAULT is:
 *
 *   fail       that call fails
 *   ignore     it is accepted and does nothing
 *   interrupt  SIGTERM comes before it
 *   kill       SIGKILL comes before it
 *   crash      the same, for rtfit and for its first child, which would clean up
 *   pause      it waits until the file `resume` exists
 *
 * The file `faulted` shows that it happened, and names the call.
 */
#include "kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum outcome {
    GOES_AHEAD,
    FAILS,
    IS_IGNORED
};

static pid_t first_process;
static pid_t first_child;
static long calls;

__attribute__((constructor)) static void begin(void)
{
    first_process = getpid();
    unsetenv("LD_PRELOAD");
}

static FILE *open_formatted(const char *mode, const char *format, va_list arguments)
{
    char path[PATH_MAX];

    vsnprintf(path, sizeof(path), format, arguments);
    return fopen(path, mode);
}

char *load(const char *path_format, ...)
{
    static char text[16384];
    va_list arguments;

    va_start(arguments, path_format);
    FILE *file = open_formatted("r", path_format, arguments);

    va_end(arguments);
    text[file ? fread(text, 1, sizeof(text) - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    return text;
}

void store(const char *text, const char *path_format, ...)
{
    va_list arguments;

    va_start(arguments, path_format);
    FILE *file = open_formatted("w", path_format, arguments);

    va_end(arguments);
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
}

static enum outcome count_call(const char *name)
{
    const char *fault = getenv("FAULT");
    const char *at = getenv("FAULT_AT");

    if (!fault || !at || getpid() != first_process || ++calls != strtol(at, NULL, 10))
        return GOES_AHEAD;
    store(name, "faulted");
    if (strcmp(fault, "crash") == 0 && first_child > 0)
        kill(first_child, SIGKILL);
    if (strcmp(fault, "crash") == 0 || strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(fault, "interrupt") == 0)
        raise(SIGTERM);
    for (int i = 0; strcmp(fault, "pause") == 0 && i < 6000 && access("resume", F_OK) != 0; i++)
        usleep(10000);
    if (strcmp(fault, "ignore") == 0)
        return IS_IGNORED;
    return strcmp(fault, "fail") == 0 ? FAILS : GOES_AHEAD;
}

static int result_of(int cause)
{
    errno = cause;
    return cause ? -1 : 0;
}

static void find_path(int fd, char path[PATH_MAX])
{
    char link[64];

    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, PATH_MAX - 1);

    path[length < 0 ? 0 : length] = '\0';
}

/* The kernel's files have no length to cut. */
EXPORTED int open(const char *file, int oflag, ...)
{
    va_list arguments;

    va_start(arguments, oflag);
    mode_t mode =
        oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;

    va_end(arguments);
    return openat(AT_FDCWD, file, strstr(file, "/root/sys/") ? oflag & ~O_TRUNC : oflag, mode);
}

EXPORTED ssize_t write(int fd, const void *buf, size_t n)
{
    char path[PATH_MAX];
    char text[8192];

    find_path(fd, path);
    if (!strstr(path, "/root/sys/"))
        return syscall(SYS_write, fd, buf, n);
    enum outcome outcome = count_call("write");

    if (outcome != GOES_AHEAD)
        return outcome == FAILS ? result_of(EIO) : (ssize_t)n;
    snprintf(text, sizeof(text), "%.*s", (int)n, (const char *)buf);
    int cause = strstr(path, "/memguard/") ? memguard_write(path, text) : resctrl_write(path, text);

    return cause ? result_of(cause) : (ssize_t)n;
}

static int change_group(const char *name, int (*change)(const char *path), const char *path)
{
    enum outcome outcome = count_call(name);

    return result_of(outcome == GOES_AHEAD ? change(path) : outcome == FAILS ? EIO : 0);
}

EXPORTED int mkdir(const char *path, mode_t mode)
{
    return strstr(path, "/root/sys/") ? change_group("mkdir", resctrl_mkdir, path)
                                      : (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

EXPORTED int rmdir(const char *path)
{
    return strstr(path, "/root/sys/") ? change_group("rmdir", resctrl_rmdir, path)
                                      : unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

EXPORTED int rename(const char *old, const char *new)
{
    return count_call("rename") == FAILS ? result_of(ENOSPC)
                                         : renameat(AT_FDCWD, old, AT_FDCWD, new);
}

/* A register that ignores a write, as a secure one does, is a private copy. */
EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    char path[PATH_MAX] = "";

    if (fd >= 0 && prot & PROT_WRITE)
        find_path(fd, path);
    enum outcome outcome = strstr(path, "/root/dev/mem") ? count_call("mmap") : GOES_AHEAD;

    if (outcome == FAILS) {
        errno = EPERM;
        return MAP_FAILED;
    }
    return (void *)syscall(SYS_mmap, addr, len, prot, outcome == IS_IGNORED ? MAP_PRIVATE : flags,
                           fd, offset);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path,
                         const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    __typeof__(posix_spawn) *real = dlsym(RTLD_NEXT, "posix_spawn");

    if (strcmp(argv[1], "--help") != 0 && count_call("spawn") == FAILS)
        return EAGAIN;
    return real(pid, path, file_actions, attrp, argv, envp);
}

EXPORTED pid_t fork(void)
{
    __typeof__(fork) *real = dlsym(RTLD_NEXT, "fork");
    pid_t pid = real();

    if (first_child == 0)
        first_child = pid;
    return pid;
}
