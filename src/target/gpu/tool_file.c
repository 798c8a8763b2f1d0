#include "target/gpu/tool_file.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include <rtfit/gpu_binary.h>

#include "base/number.h"
#include "target/helper_path.h"

static void append_shipped_names(const char *folder, struct rtfit_error *error)
{
    char pattern[PATH_MAX + 8];
    glob_t found;

    snprintf(pattern, sizeof(pattern), "%s/*.so", folder);
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strrchr(found.gl_pathv[i], '/') + 1;

        error_append(error, "%s%.*s", i == 0 ? ", or one of " : ", ",
                     (int)(strlen(name) - strlen(".so")), name);
    }
    globfree(&found);
}

static bool find(const char *name, char path[PATH_MAX], struct rtfit_error *error)
{
    char folder[PATH_MAX];
    char candidate[2 * PATH_MAX];

    if (strchr(name, '/'))
        return realpath(name, path) || FAIL_ERRNO(error, "cannot find the tool %s", name);
    if (!helper_path(GPU_TOOLS_FOLDER, folder, error))
        return false;
    snprintf(candidate, sizeof(candidate), "%s/%s.so", folder, name);
    if (realpath(candidate, path))
        return true;
    error_set(error, 0, "there is no tool '%s'; give a path such as ./my-tool.so", name);
    append_shipped_names(folder, error);
    return false;
}

/* With the library loaded first, a tool that was linked against it needs no search path. */
static void load_runtime(void)
{
    struct rtfit_error unused;
    char path[PATH_MAX];

    if (!dlopen(GPU_RUNTIME_LIBRARY, RTLD_NOW | RTLD_NOLOAD) &&
        helper_path(GPU_RUNTIME_LIBRARY, path, &unused))
        dlopen(path, RTLD_NOW);
}

static bool load(struct tool_file *file, struct rtfit_error *error)
{
    load_runtime();
    void *library = dlopen(file->path, RTLD_NOW);

    if (!library)
        return FAIL(error, "cannot load the tool: %s; build it with -shared -fPIC -lrtfit-gpu",
                    dlerror());
    const struct rtfit_tool *tool = dlsym(library, "rtfit_gpu_tool");

    if (!tool)
        return FAIL(error, "%s is not a GPU tool: it does not define rtfit_gpu_tool", file->path);
    memcpy(&file->tool, tool, min_u64(tool->size, sizeof(file->tool)));
    if (!file->tool.instrument)
        return FAIL(error, "%s: rtfit_gpu_tool must set `size` and `instrument`", file->path);
    for (size_t i = sizeof(file->tool); i < tool->size; i++) {
        if (((const char *)tool)[i] != 0)
            return FAIL(error, "%s needs a newer rtfit than " RTFIT_VERSION, file->path);
    }
    return true;
}

static bool is_choice(const char *choices, const char *value)
{
    while (*choices) {
        size_t length = strcspn(choices, "|");

        if (strlen(value) == length && strncmp(choices, value, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

static bool set_option(const struct rtfit_tool_option *options, const char *text,
                       struct rtfit_error *error)
{
    size_t length = strcspn(text, "=");
    const struct rtfit_tool_option *option;

    if (text[length] != '=')
        return FAIL(error, "the tool's option '%s' has no value; write it as NAME=VALUE", text);
    const char *value = text + length + 1;

    for (option = options; option && option->name; option++) {
        if (strlen(option->name) != length || strncmp(option->name, text, length) != 0)
            continue;
        *option->value = value;
        return !option->choices || is_choice(option->choices, value) ||
               FAIL(error, "the tool's option %s takes %s, not '%s'", option->name, option->choices,
                    value);
    }
    error_set(error, 0, "the tool has no option '%.*s'", (int)length, text);
    for (option = options; option && option->name; option++)
        error_append(error, "%s%s", option == options ? "; it has " : ", ", option->name);
    return false;
}

static bool locate_device_code(struct tool_file *file, struct rtfit_error *error)
{
    const char *name = file->tool.device_code;

    if (!name)
        return true;
    int folder_length = name[0] == '/' ? 0 : (int)(strrchr(file->path, '/') + 1 - file->path);
    int length =
        snprintf(file->device_code_path, PATH_MAX, "%.*s%s", folder_length, file->path, name);

    return length < PATH_MAX || FAIL(error, "the path of the tool's device code is too long");
}

bool tool_file_open(const char *name, char *const *options, struct tool_file *file,
                    struct rtfit_error *error)
{
    memset(file, 0, sizeof(*file));
    if (!find(name, file->path, error) || !load(file, error) || !locate_device_code(file, error))
        return false;
    for (; options && *options; options++) {
        if (!set_option(file->tool.options, *options, error))
            return false;
    }
    return true;
}

static const struct rtfit_gpu_image *find_cubin(const struct rtfit_gpu_binary *binary, unsigned sm)
{
    for (size_t i = 0; i < rtfit_gpu_binary_image_count(binary); i++) {
        const struct rtfit_gpu_image *image = rtfit_gpu_binary_image_at(binary, i);

        if (image->kind == RTFIT_GPU_IMAGE_CUBIN && image->sm == sm)
            return image;
    }
    return NULL;
}

bool tool_file_device_code(const struct tool_file *file, const struct rtfit_cubin *cubin,
                           struct rtfit_cubin **device_code, struct rtfit_error *error)
{
    unsigned sm = rtfit_cubin_info(cubin)->sm;
    struct rtfit_gpu_binary *binary;

    *device_code = NULL;
    if (!file->device_code_path[0])
        return FAIL(error, "the tool does not set `device_code`");
    if (!rtfit_gpu_binary_open(file->device_code_path, &binary, error))
        return FAIL_AT(error, "the tool's device code, which nvcc builds, cannot be read");
    const struct rtfit_gpu_image *image = find_cubin(binary, sm);
    bool ok = image ? rtfit_gpu_binary_open_cubin(binary, image->index, device_code, error)
                    : FAIL(error, "%s has no code for sm_%u", file->device_code_path, sm);

    rtfit_gpu_binary_close(binary);
    return ok;
}
