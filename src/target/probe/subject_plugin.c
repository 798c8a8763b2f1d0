/* Any allocator, through the three functions of <rtfit/subject.h>. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include <rtfit/subject.h>

#include "base/array.h"
#include "target/probe/library.h"
#include "target/probe/subject.h"

static __typeof__(rtfit_subject_alloc) *plugin_alloc;
static __typeof__(rtfit_subject_free) *plugin_free;
static __typeof__(rtfit_subject_reserved) *plugin_reserved;

static bool open_plugin(const char *path, struct subject_facts *facts, struct rtfit_error *error)
{
    const struct library_function functions[] = {
        {"rtfit_subject_alloc", &plugin_alloc},
        {"rtfit_subject_free", &plugin_free},
        {"rtfit_subject_reserved", &plugin_reserved},
    };
    char file[PATH_MAX];

    if (!path)
        return FAIL(error, "give the plug-in's path, as in plugin:./allocator.so");
    const char *slash = strrchr(path, '/');

    /* Without a slash, the loader would search the system's folders instead of this one. */
    snprintf(file, sizeof(file), "%s%s", slash ? "" : "./", path);
    snprintf(facts->name, sizeof(facts->name), "%s", slash ? slash + 1 : path);
    subject_set_gauge(facts, "rtfit_subject_reserved", "");
    return library_load(file, functions, COUNT_OF(functions), error);
}

static bool allocate(struct trial_call *call, struct rtfit_error *error)
{
    int result = plugin_alloc(call->bytes, &call->address);

    return result == 0 || FAIL(error, "rtfit_subject_alloc returned %d", result);
}

static bool release(const struct trial_call *allocation, struct rtfit_error *error)
{
    int result = plugin_free(allocation->address);

    return result == 0 || FAIL(error, "rtfit_subject_free returned %d", result);
}

static bool read_reserved(uint64_t *bytes, struct rtfit_error *error)
{
    (void)error;
    *bytes = plugin_reserved();
    return true;
}

const struct subject plugin_subject = {"plugin", open_plugin, {allocate, release, read_reserved}};
