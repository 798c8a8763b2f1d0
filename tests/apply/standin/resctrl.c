/* resctrl: groups that come with their files, and values that are checked, rounded up and padded.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel.h"

#define MOUNT "root/sys/fs/resctrl"

static long info(const char *name)
{
    return strtol(load(MOUNT "/info/MB/%s", name), NULL, 10);
}

static int write_schemata(const char *path, const char *text)
{
    long most = strtol(strchr(strstr(load(MOUNT "/schemata"), " MB:"), '=') + 1, NULL, 10);
    long least = most > 2048 ? 0 : info("min_bandwidth");
    long granularity = info("bandwidth_gran");
    char shown[1024];
    char *end;
    char *rest = (char *)text + 2;

    if (strncmp(text, "MB:", 3) != 0 || text[strlen(text) - 1] != '\n')
        return EINVAL;
    snprintf(shown, sizeof(shown), "%s", load("%s", path));
    /* The MB line is the last. */
    end = strstr(shown, " MB:") + 3;
    while (*rest != '\n') {
        char separator = *rest;
        long domain = strtol(rest + 1, &rest, 10);
        long value = *rest == '=' ? strtol(rest + 1, &rest, 10) : -1;

        if (value < least || value > most)
            return EINVAL;
        value = value == most ? most : (value + granularity - 1) / granularity * granularity;
        end += sprintf(end, "%c%ld=%4ld", separator, domain, value);
    }
    stpcpy(end, "\n");
    store(shown, "%s", path);
    return 0;
}

int resctrl_write(const char *path, const char *text)
{
    if (strstr(path, "/schemata"))
        return write_schemata(path, text);
    store(text, "%s", path);
    return 0;
}

int resctrl_mkdir(const char *path)
{
    if (mkdirat(AT_FDCWD, path, 0755) != 0)
        return errno;
    store(load(MOUNT "/schemata"), "%s/schemata", path);
    store("\n", "%s/cpus_list", path);
    return 0;
}

int resctrl_rmdir(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY);

    if (folder < 0)
        return errno;
    unlinkat(folder, "schemata", 0);
    unlinkat(folder, "cpus_list", 0);
    close(folder);
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR) == 0 ? 0 : errno;
}
