#include "target/trace/environment.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "target/helper_path.h"
#include "target/trace/ring.h"

/* Puts `value` before what the user has in the variable. */
static bool prepend(char **variable, const char *name, const char *value, struct rtfit_error *error)
{
    const char *users = getenv(name);
    bool has_own = users && users[0];

    if (asprintf(variable, "%s=%s%s%s", name, value, has_own ? ":" : "", has_own ? users : "") >= 0)
        return true;
    *variable = NULL;
    return FAIL_NO_MEMORY(error);
}

/* LD_PRELOAD has no way to quote a space, but the search path may hold one. */
static bool preload(char *variables[2], char *path, struct rtfit_error *error)
{
    if (strchr(path, ':'))
        return FAIL(error,
                    "the dynamic linker cannot preload %s, because of the colon in its path; "
                    "move rtfit to another folder",
                    path);
    if (!strchr(path, ' '))
        return prepend(&variables[0], "LD_PRELOAD", path, error);
    return prepend(&variables[0], "LD_PRELOAD", strrchr(path, '/') + 1, error) &&
           prepend(&variables[1], "LD_LIBRARY_PATH", dirname(path), error);
}

bool trace_environment_make(struct trace_environment *environment, const struct ring *ring,
                            bool traces_malloc, struct rtfit_error *error)
{
    char **variables = environment->variables;
    char path[PATH_MAX];

    if (ring && asprintf(variables++, CHANNEL_VARIABLE "=%d:%" PRIu64, ring->segment_id,
                         ring->channel->key) < 0) {
        environment->variables[0] = NULL;
        return FAIL_NO_MEMORY(error);
    }
    /* AddressSanitizer otherwise refuses to start behind a preloaded library. */
    return prepend(&variables[0], "ASAN_OPTIONS", "verify_asan_link_order=0", error) &&
           helper_path(traces_malloc ? HOOKS_NAME "-malloc.so" : HOOKS_NAME ".so", path, error) &&
           preload(&variables[1], path, error);
}

void trace_environment_free(struct trace_environment *environment)
{
    for (size_t i = 0; i < COUNT_OF(environment->variables); i++)
        free(environment->variables[i]);
}

bool trace_environment_add(struct word_list *environment, char *const *hooks,
                           struct rtfit_error *error)
{
    struct trace_environment own = {0};
    bool ok = (hooks || trace_environment_make(&own, NULL, false, error)) &&
              word_list_add_all(environment, hooks ? hooks : own.variables, error);

    trace_environment_free(&own);
    return ok;
}
