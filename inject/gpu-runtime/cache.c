#include "inject/gpu-runtime/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_draft.h"
#include "inject/gpu-runtime/cache_layout.h"
#include "inject/gpu-runtime/driver.h"
#include "inject/gpu-runtime/hash.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"

#define LARGEST_FILE_BYTES (SIZE_MAX / 2)
#define ENTRY_PATH_SIZE (PATH_MAX + 64)

static bool unidentified;

static bool is_on(void)
{
    return runtime.settings.choices.cache[0] && !runtime.file.tool.uncached && !unidentified;
}

static bool hash_file(struct map_key *hash, const char *path)
{
    struct file_contents file;
    struct rtfit_error unused;

    if (!file_read(path, LARGEST_FILE_BYTES, &file, &unused))
        return false;
    *hash = hash_more(*hash, file.bytes, file.size);
    free(file.bytes);
    return true;
}

static struct map_key hash_words(struct map_key hash, const struct word_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        hash = hash_more(hash, words->items[i], strlen(words->items[i]));
    return hash_more(hash, &words->count, sizeof(words->count));
}

static struct map_key identify_rewriter(void)
{
    struct loaded_object self;
    struct map_key hash = {0};

    unidentified = !host.find_object((uintptr_t)identify_rewriter, &self) ||
                   !hash_file(&hash, self.path) || !hash_file(&hash, runtime.file.path);
    hash_file(&hash, runtime.file.device_code_path);
    hash = hash_words(hash, &runtime.settings.options);
    hash = hash_words(hash, &runtime.settings.kernels);
    return hash_words(hash, &runtime.settings.excluded);
}

struct map_key cache_key(const void *cubin, size_t cubin_bytes, unsigned variant)
{
    static struct map_key rewriter;

    if (!is_on())
        return rewriter;
    if (!rewriter.first && !rewriter.second)
        rewriter = identify_rewriter();
    return hash_more(hash_more(rewriter, &variant, sizeof(variant)), cubin, cubin_bytes);
}

static void name_entry(struct map_key key, char path[ENTRY_PATH_SIZE])
{
    snprintf(path, ENTRY_PATH_SIZE, "%s/%016" PRIx64 "%016" PRIx64 ".rewrite",
             runtime.settings.choices.cache, key.first, key.second);
}

static struct map_key seal_of(struct map_key key, const char *bytes, size_t size)
{
    return hash_more(key, bytes + sizeof(key), size - sizeof(key));
}

static bool unpack(struct map_key key, const struct file_contents *file,
                   struct rtfit_rewrite_info *info)
{
    const struct cache_header *header = (const struct cache_header *)file->bytes;

    if (file->size < sizeof(*header))
        return false;
    struct map_key seal = seal_of(key, file->bytes, file->size);

    return seal.first == header->seal.first && seal.second == header->seal.second &&
           cache_lay_out(file, info);
}

bool cache_load(struct map_key key, struct cache_entry *entry, struct rtfit_rewrite_info *info)
{
    char path[ENTRY_PATH_SIZE];
    struct rtfit_error unused;

    name_entry(key, path);
    if (!is_on() || !file_read(path, LARGEST_FILE_BYTES, &entry->file, &unused))
        return false;
    if (unpack(key, &entry->file, info))
        return true;
    journal_warn("%s is corrupt, so its module was rewritten afresh", path);
    free(entry->file.bytes);
    *entry = (struct cache_entry){0};
    return false;
}

/* What the cache holds will be run, so only its owner may write there. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static void put(const void *items, size_t item_bytes, size_t count, FILE *out)
{
    if (count > 0)
        fwrite(items, item_bytes, count, out);
}

static bool save(struct map_key key, const struct rtfit_rewrite_info *info, const char *path,
                 struct rtfit_error *error)
{
    struct cache_header header = {{0},
                                  info->slot_count,
                                  info->outcome_count,
                                  info->probe_count,
                                  info->image_bytes,
                                  info->counter_count};
    struct file_draft draft;

    if (!file_draft_begin(&draft, error))
        return false;
    put(&header, sizeof(header), 1, draft.out);
    put(info->slots, sizeof(*info->slots), info->slot_count, draft.out);
    put(info->outcomes, sizeof(*info->outcomes), info->outcome_count, draft.out);
    put(info->probes, sizeof(*info->probes), info->probe_count, draft.out);
    put(info->image, 1, info->image_bytes, draft.out);
    bool whole = (fflush(draft.out) == 0 && !ferror(draft.out)) || FAIL_NO_MEMORY(error);

    if (whole)
        ((struct cache_header *)draft.text)->seal = seal_of(key, draft.text, draft.size);
    return file_draft_end(&draft, whole ? path : NULL, error);
}

void cache_store(struct map_key key, const struct rtfit_rewrite_info *info)
{
    char path[ENTRY_PATH_SIZE];
    struct rtfit_error error;

    if (!is_on())
        return;
    name_entry(key, path);
    make_folders(path);
    if (!save(key, info, path, &error))
        journal_warn("rewrites are not cached: cannot write in %s: %s; use --cache or --no-cache",
                     runtime.settings.choices.cache, strerror(error.system_error));
}
