#include "gpu/binary/selection.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool arch_matches(const char *wanted, const char *arch)
{
    const char *prefix = "sm_";

    if (text_starts_with(wanted, prefix))
        wanted += strlen(prefix);
    arch += strlen(prefix);
    return text_starts_with(arch, wanted) && !isdigit((unsigned char)arch[strlen(wanted)]);
}

bool selection_has_image(const struct gpu_selection *selection, const struct rtfit_gpu_image *image)
{
    return (selection->image == EVERY_IMAGE || selection->image == image->index) &&
           (!selection->arch || arch_matches(selection->arch, image->arch));
}

bool selection_has_function(const struct gpu_selection *selection, const char *name)
{
    if (!selection->function || strstr(name, selection->function))
        return true;
    char *demangled = rtfit_demangle(name);
    /* Without memory to tell, showing too much is the lesser harm. */
    bool matches = !demangled || strstr(demangled, selection->function);

    free(demangled);
    return matches;
}

static void append_architectures(const struct rtfit_gpu_binary *binary, struct rtfit_error *error)
{
    const char *named[32];
    size_t named_count = 0;

    for (size_t i = 0; i < rtfit_gpu_binary_image_count(binary); i++) {
        const char *arch = rtfit_gpu_binary_image_at(binary, i)->arch;
        size_t at = 0;

        while (at < named_count && strcmp(named[at], arch) != 0)
            at++;
        if (at == named_count && named_count < sizeof(named) / sizeof(*named)) {
            error_append(error, "%s %s", named_count > 0 ? "," : "", arch);
            named[named_count++] = arch;
        }
    }
}

bool selection_check(const struct gpu_selection *selection, const struct rtfit_gpu_binary *binary,
                     struct rtfit_error *error)
{
    size_t count = rtfit_gpu_binary_image_count(binary);

    for (size_t i = 0; i < count; i++) {
        if (selection_has_image(selection, rtfit_gpu_binary_image_at(binary, i)))
            return true;
    }
    if (selection->image == EVERY_IMAGE) {
        error_set(error, 0, "no code for %s; there is code for", selection->arch);
        append_architectures(binary, error);
        return false;
    }
    if (selection->image >= count)
        return FAIL(error, "no image %" PRIu64 "; the last is image %zu", selection->image,
                    count - 1);
    return FAIL(error, "image %" PRIu64 " is for %s, not %s", selection->image,
                rtfit_gpu_binary_image_at(binary, selection->image)->arch, selection->arch);
}
