#include "base/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool append(struct path *path, const char *text, size_t length, struct rtfit_error *error)
{
    size_t used = strlen(path->text);

    if (length >= sizeof(path->text) - used)
        return FAIL(error, "the path %.60s%.60s... is too long", path->text, text);
    memcpy(path->text + used, text, length);
    path->text[used + length] = '\0';
    return true;
}

bool path_read_in(const char *file, const char *given, struct path *path, struct rtfit_error *error)
{
    const char *slash = *given == '/' ? NULL : strrchr(file, '/');

    *path->text = '\0';
    return append(path, file, slash ? (size_t)(slash + 1 - file) : 0, error) &&
           append(path, given, strlen(given), error);
}

/* With no links in it, and a slash after every name. */
static bool resolve(const char *name, struct path *path, struct rtfit_error *error)
{
    if (!realpath(name, path->text))
        return FAIL_ERRNO(error, "cannot find %s", name);
    return strcmp(path->text, "/") == 0 || append(path, "/", 1, error);
}

bool path_to_write_in(const char *file, const char *target, struct path *path,
                      struct rtfit_error *error)
{
    struct path from;
    struct path to;
    size_t shared = 0;

    if (!path_read_in(file, ".", path, error) || !resolve(path->text, &from, error) ||
        !resolve(target, &to, error))
        return false;
    for (size_t i = 0; from.text[i] && from.text[i] == to.text[i]; i++)
        shared = from.text[i] == '/' ? i + 1 : shared;
    *path->text = '\0';
    for (const char *rest = from.text + shared; *rest; rest++) {
        if (*rest == '/' && !append(path, "../", 3, error))
            return false;
    }
    if (!append(path, to.text + shared, strlen(to.text + shared), error))
        return false;
    if (!*path->text)
        return append(path, ".", 1, error);
    path->text[strlen(path->text) - 1] = '\0';
    return true;
}
