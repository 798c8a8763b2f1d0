/* The file is the choices as they lie in memory, then the words, each after its list's letter. */
#include "target/gpu/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/file_draft.h"
#include "target/gpu/protocol.h"

#define LARGEST_FILE_BYTES (16 << 20)

struct gpu_settings gpu_settings_default(void)
{
    return (struct gpu_settings){.choices = {.every = 1,
                                             .limit = UINT64_MAX,
                                             .channel_bytes = DEFAULT_CHANNEL_BYTES,
                                             .patience = DEFAULT_PATIENCE,
                                             .wait_ns = DEFAULT_WAIT_NS}};
}

void gpu_settings_use_home_cache(struct gpu_settings *settings)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");

    if (caches && caches[0] == '/')
        snprintf(settings->choices.cache, PATH_MAX, "%s/rtfit/rewrites", caches);
    else if (home && home[0] == '/')
        snprintf(settings->choices.cache, PATH_MAX, "%s/.cache/rtfit/rewrites", home);
}

static void write_words(const struct word_list *words, char letter, FILE *out)
{
    for (size_t i = 0; i < words->count; i++)
        fprintf(out, "%c%s%c", letter, words->items[i], '\0');
}

bool gpu_settings_write(const struct gpu_settings *settings, const char *folder,
                        struct rtfit_error *error)
{
    char path[PATH_MAX];
    struct file_draft draft;

    if (!file_draft_begin(&draft, error))
        return false;
    fwrite(&settings->choices, sizeof(settings->choices), 1, draft.out);
    write_words(&settings->options, 'o', draft.out);
    write_words(&settings->kernels, 'k', draft.out);
    write_words(&settings->excluded, 'x', draft.out);
    snprintf(path, sizeof(path), "%s/" GPU_SETTINGS_FILE, folder);
    return file_draft_end(&draft, path, error);
}

static struct word_list *list_of(struct gpu_settings *settings, char letter)
{
    if (letter == 'o')
        return &settings->options;
    return letter == 'k' ? &settings->kernels : &settings->excluded;
}

bool gpu_settings_read(const char *folder, struct gpu_settings *settings, struct rtfit_error *error)
{
    char path[PATH_MAX];
    struct file_contents file;
    size_t at = sizeof(settings->choices);

    snprintf(path, sizeof(path), "%s/" GPU_SETTINGS_FILE, folder);
    if (!file_read(path, LARGEST_FILE_BYTES, &file, error))
        return false;
    bool ok = file.size >= at || FAIL(error, "%s is cut short", path);

    if (ok)
        memcpy(&settings->choices, file.bytes, at);
    for (; ok && at < file.size; at += strlen(file.bytes + at) + 1)
        ok = word_list_add(list_of(settings, file.bytes[at]), error, "%s", file.bytes + at + 1);
    free(file.bytes);
    return ok;
}

void gpu_settings_release(struct gpu_settings *settings)
{
    word_list_release(&settings->options);
    word_list_release(&settings->kernels);
    word_list_release(&settings->excluded);
}
