#include "target/temporary_folder.h"

#include <stdio.h>
#include <stdlib.h>

bool temporary_folder_make(const char *purpose, char *path, size_t size, struct rtfit_error *error)
{
    const char *parent = getenv("TMPDIR");

    if (!parent || parent[0] != '/')
        parent = "/tmp";
    snprintf(path, size, "%s/rtfit-%s-XXXXXX", parent, purpose);
    if (mkdtemp(path))
        return true;
    path[0] = '\0';
    return FAIL_ERRNO(error, "cannot make a folder in %s (TMPDIR chooses another)", parent);
}
