#include "arm/guest.h"

#include <limits.h>
#include <stdio.h>

#define REPLAY \
    "kept='%s'; cat \"$kept.out\"; cat \"$kept.err\" >&2; exit $(cat \"$kept.status\" || echo 97)"

const char *guest_path(const char *name)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s", RESULTS_DIR, name);
    return path;
}

struct outcome guest_status(int status, const char *name)
{
    return expect_status(status, REPLAY, guest_path(name));
}

json_t *guest_json(int status, const char *name)
{
    return expect_json(status, REPLAY, guest_path(name));
}
