/* Finds a model by its name or path, and its format by its content. */
#include "memory/model_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/shipped.h"
#include "base/text.h"
#include "base/yaml.h"
#include "memory/gmai_file.h"

#define FOLDER "allocators/"

static bool fail_not_found(const char *name, struct rtfit_error *error)
{
    error_set(error, 0, "there is no allocator model '%s'; give a file from 'rtfit probe'", name);
    for (const struct shipped_file *file = shipped_files; file->name; file++) {
        if (!text_starts_with(file->name, FOLDER))
            continue;
        const char *model = file->name + strlen(FOLDER);

        error_append(error, " or %.*s", (int)strcspn(model, "."), model);
    }
    return false;
}

bool model_load(const char *name_or_path, struct allocator_model *model, struct rtfit_error *error)
{
    char shipped_name[128];
    struct file_contents contents;

    snprintf(shipped_name, sizeof(shipped_name), FOLDER "%s.yaml", name_or_path);
    const char *shipped = shipped_text(shipped_name);

    if (shipped)
        return model_parse(shipped, shipped_name, model, error);
    if (access(name_or_path, F_OK) != 0 && errno == ENOENT)
        return fail_not_found(name_or_path, error);
    if (!text_read(name_or_path, YAML_MAX_BYTES, &contents, error))
        return false;
    bool ok = gmai_file_recognises(contents.bytes)
                  ? gmai_file_parse(contents.bytes, name_or_path, model, error)
                  : model_parse(contents.bytes, name_or_path, model, error);

    free(contents.bytes);
    return ok;
}
