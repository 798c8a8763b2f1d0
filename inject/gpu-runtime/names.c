#include "inject/gpu-runtime/names.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "inject/gpu-runtime/hash.h"
#include "inject/gpu-runtime/runtime.h"

static bool matches(const struct word_list *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (fnmatch(patterns->items[i], name, 0) == 0)
            return true;
    }
    return false;
}

/* A pattern may match the linker's name, or C++'s with or without its parameters. */
static bool matches_any_form(const struct word_list *patterns, const char *mangled)
{
    if (patterns->count == 0)
        return false;
    char *name = rtfit_demangle(mangled);
    bool found = matches(patterns, mangled) || (name && matches(patterns, name));
    char *parameters = name ? strrchr(name, '(') : NULL;

    if (!found && parameters) {
        *parameters = '\0';
        found = matches(patterns, name);
    }
    free(name);
    return found;
}

bool kernel_is_selected(const char *mangled)
{
    const struct gpu_settings *settings = &runtime.settings;

    return (settings->kernels.count == 0 || matches_any_form(&settings->kernels, mangled)) &&
           !matches_any_form(&settings->excluded, mangled);
}

bool launch_is_sampled(uint64_t kernel_number)
{
    const struct gpu_choices *choices = &runtime.settings.choices;
    uint64_t after_skip = kernel_number - choices->skip;

    return kernel_number >= choices->skip && after_skip % choices->every == 0 &&
           after_skip / choices->every < choices->limit;
}

struct kernel_name *kernel_name_get(const char *mangled)
{
    static struct kernel_name unknown = {"(unknown)", "(unknown)", true};
    static struct map names;
    struct rtfit_error unused;

    if (!mangled)
        return &unknown;
    struct map_key key = hash_text(mangled);
    size_t known = map_get(&names, key);

    if (known != MAP_ABSENT)
        return (struct kernel_name *)known;
    struct kernel_name *name = malloc(sizeof(*name));
    char *copy = strdup(mangled);
    char *demangled = rtfit_demangle(mangled);

    if (name && copy && demangled && map_put(&names, key, (size_t)name, &unused)) {
        *name = (struct kernel_name){copy, demangled, kernel_is_selected(mangled)};
        return name;
    }
    free(name);
    free(copy);
    free(demangled);
    return &unknown;
}
