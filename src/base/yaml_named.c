#include <string.h>
#include <unistd.h>

#include "base/shipped.h"
#include "base/text.h"
#include "base/yaml.h"

bool yaml_load_named(const char *folder, const char *kind, const char *name, const char *path,
                     struct yaml_value *root, struct rtfit_error *error)
{
    error_set(error, 0, "there is no %s '%s'; give a file", kind, path);
    for (const struct shipped_file *file = shipped_files; file->name; file++) {
        if (!text_starts_with(file->name, folder))
            continue;
        const char *shipped = file->name + strlen(folder);
        size_t length = strcspn(shipped, ".");

        if (strlen(name) == length && strncasecmp(name, shipped, length) == 0)
            return yaml_load(file->text, file->name, root, error);
        error_append(error, " or %.*s", (int)length, shipped);
    }
    error->system_error = ENOENT;
    return (access(path, F_OK) == 0 || errno != ENOENT) && yaml_load_file(path, root, error);
}
