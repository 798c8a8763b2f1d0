#include "target/helper_path.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

bool helper_path(const char *name, char path[PATH_MAX], struct rtfit_error *error)
{
    static const char *const places[] = {"lib/rtfit", "../lib/rtfit"};
    char executable[PATH_MAX];

    if (!realpath("/proc/self/exe", executable))
        return FAIL_ERRNO(error, "cannot find rtfit's own executable through /proc");
    const char *folder = dirname(executable);

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char candidate[2 * PATH_MAX];

        snprintf(candidate, sizeof(candidate), "%s/%s/%s", folder, places[i], name);
        if (realpath(candidate, path))
            return true;
    }
    return FAIL(error, "cannot find %s in %s/lib/rtfit; copy the lib folder along with rtfit", name,
                folder);
}
