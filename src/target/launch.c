#include "target/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* 0 where the file can be run, else why not. */
static int check_executable(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return ENOENT;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

static int search_path(const char *name, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");
    int cause = ENOENT;

    if (!folders)
        folders = "/usr/bin:/bin";
    for (;; folders++) {
        int length = (int)strcspn(folders, ":");

        snprintf(path, PATH_MAX, "%.*s%s/%s", length, folders, length > 0 ? "" : ".", name);
        int found = check_executable(path);

        if (found == 0)
            return 0;
        if (found == EACCES)
            cause = EACCES;
        folders += length;
        if (*folders == '\0')
            return cause;
    }
}

bool find_executable(const char *name, char path[PATH_MAX], struct rtfit_error *error)
{
    bool is_path = strchr(name, '/') || !*name;

    text_copy(path, PATH_MAX, name);
    int cause = is_path ? check_executable(path) : search_path(name, path);

    if (cause == 0)
        return true;
    error_set(error, cause, "cannot start %s", name);
    if (cause == EACCES)
        error_append(error, "; it must be a file that you may execute (chmod +x)");
    else
        error_append(error, is_path ? "; check its path" : "; it is not on PATH, so give its path");
    return false;
}

static bool is_replaced(const char *variable, char *const *additions)
{
    size_t name_length = strcspn(variable, "=") + 1;

    for (; additions && *additions; additions++) {
        if (strncmp(*additions, variable, name_length) == 0)
            return true;
    }
    return false;
}

bool launch_init(struct launch *launch, const struct invocation *invocation, char *const *additions,
                 struct rtfit_error *error)
{
    *launch = (struct launch){.invocation = *invocation};
    for (char **variable = environ; *variable; variable++) {
        if (!is_replaced(*variable, additions) &&
            !word_list_add(&launch->environment, error, "%s", *variable))
            return false;
    }
    return word_list_add_all(&launch->environment, additions, error) &&
           word_list_add_all(&launch->words, invocation->words, error) &&
           find_executable(invocation->words[0], launch->path, error);
}

void launch_release(struct launch *launch)
{
    word_list_release(&launch->words);
    word_list_release(&launch->environment);
}
