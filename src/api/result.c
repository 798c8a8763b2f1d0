#include "api/result.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/number.h"
#include "report/json.h"

struct rtfit_result {
    char *text;
    json_t *root;
    bool holds;
    /* NULL once a warning has been lost. */
    json_t *warnings;
};

static _Thread_local struct rtfit_result *in_progress;

static void keep_warning(enum log_level level, const char *message)
{
    if (level < LOG_NOTE)
        return;
    if (in_progress)
        in_progress->warnings = json_with(in_progress->warnings, json_text(message));
    else
        fprintf(stderr, "rtfit: %s\n", message);
}

static void start_keeping_warnings(void)
{
    log_set_sink(keep_warning);
}

static bool fill(struct rtfit_result *result, analysis *run, const char *const *files,
                 const void *options, struct rtfit_error *error)
{
    size_t length;
    FILE *out = open_memstream(&result->text, &length);

    if (!out)
        return FAIL_NO_MEMORY(error);
    result->warnings = json_array();
    bool ok = run(files, options, out, &result->holds, error);

    if (fclose(out) == 0 && ok)
        result->root = json_loadb(result->text, length, 0, NULL);
    return ok && ((result->root && result->warnings) || FAIL_NO_MEMORY(error));
}

bool result_make(analysis *run, const char *const *files, const void *options,
                 struct rtfit_result **result, struct rtfit_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    *result = NULL;
    if (!plain)
        return FAIL_NO_MEMORY(error);
    pthread_once(&once, start_keeping_warnings);
    locale_t callers = uselocale(plain);

    in_progress = calloc(1, sizeof(*in_progress));
    bool ok = in_progress ? fill(in_progress, run, files, options, error) : FAIL_NO_MEMORY(error);

    if (ok)
        *result = in_progress;
    else
        rtfit_result_close(in_progress);
    in_progress = NULL;
    uselocale(callers);
    freelocale(plain);
    return ok;
}

bool copy_options(const void *given, void *options, size_t size, struct rtfit_error *error)
{
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;

    if (given_size < sizeof(size_t))
        return FAIL(error, "set the options' `size` to their sizeof");
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i] != 0)
            return FAIL(error, "an option is set that rtfit " RTFIT_VERSION " does not have");
    }
    memcpy(options, given, min_u64(given_size, size));
    return true;
}

size_t list_length(const char *const *list)
{
    size_t length = 0;

    while (list && list[length])
        length++;
    return length;
}

const char *rtfit_version(void)
{
    return RTFIT_VERSION;
}

void rtfit_result_close(struct rtfit_result *result)
{
    if (!result)
        return;
    free(result->text);
    json_decref(result->root);
    json_decref(result->warnings);
    free(result);
}

bool rtfit_result_holds(const struct rtfit_result *result)
{
    return result->holds;
}

const char *rtfit_result_json(const struct rtfit_result *result)
{
    return result->text;
}

const char *rtfit_result_warning(const struct rtfit_result *result, size_t index)
{
    return json_string_value(json_array_get(result->warnings, index));
}

/* `found` is what is at `path`, and `fits` whether it is of the `kind` that was asked for. */
static bool check_value(const json_t *found, bool fits, const char *kind, const char *path,
                        struct rtfit_error *error)
{
    if (!found)
        return FAIL(error, "the result has no %s", path);
    if (json_is_null(found))
        return FAIL(error, "%s was not recorded", path);
    return fits || FAIL(error, "%s is not %s", path, kind);
}

bool rtfit_result_integer(const struct rtfit_result *result, const char *path, uint64_t *value,
                          struct rtfit_error *error)
{
    const json_t *found = json_find(result->root, path);
    bool fits = json_is_integer(found) && json_integer_value(found) >= 0;

    *value = fits ? (uint64_t)json_integer_value(found) : UINT64_MAX;
    return check_value(found, fits, "a whole number of zero or more", path, error);
}

bool rtfit_result_real(const struct rtfit_result *result, const char *path, double *value,
                       struct rtfit_error *error)
{
    const json_t *found = json_find(result->root, path);

    *value = json_is_number(found) ? json_number_value(found) : NAN;
    return check_value(found, json_is_number(found), "a number", path, error);
}

bool rtfit_result_flag(const struct rtfit_result *result, const char *path, bool *value,
                       struct rtfit_error *error)
{
    const json_t *found = json_find(result->root, path);

    *value = json_is_true(found);
    return check_value(found, json_is_boolean(found), "true or false", path, error);
}

bool rtfit_result_text(const struct rtfit_result *result, const char *path, const char **value,
                       struct rtfit_error *error)
{
    const json_t *found = json_find(result->root, path);

    *value = json_string_value(found);
    return check_value(found, *value != NULL, "text", path, error);
}

bool rtfit_result_count(const struct rtfit_result *result, const char *path, size_t *count,
                        struct rtfit_error *error)
{
    const json_t *found = json_find(result->root, path);

    *count = json_array_size(found);
    return check_value(found, json_is_array(found), "a list", path, error);
}
