#include "import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "import/importer.h"

#define MAX_IMPORTED_BYTES ((size_t)2 << 30)

static const struct importer *const importers[] = {
    &torch_snapshot_importer, &rmm_log_importer, &perf_stat_importer, &ewarp_csv_importer, NULL,
};

static const struct importer *recognise(const struct file_contents *contents, bool is_text)
{
    for (const struct importer *const *importer = importers; *importer; importer++) {
        if ((*importer)->is_text == is_text && (*importer)->recognises(contents))
            return *importer;
    }
    return NULL;
}

static bool choose_importer(const char *path, struct file_contents *contents,
                            const struct importer **chosen, struct rtfit_error *error)
{
    if (contents->size == 0)
        return FAIL(error, "%s is empty", path);
    *chosen = recognise(contents, false);
    if (!*chosen && text_normalise(contents, error))
        *chosen = recognise(contents, true);
    if (*chosen)
        return true;
    error_set(error, 0, "%s is in no format that rtfit reads; give it a recording", path);
    for (const struct importer *const *importer = importers; *importer; importer++)
        error_append(error, "%s %s", importer[1] ? "," : " or", (*importer)->name);
    return false;
}

bool import_open(const char *path, const struct import_options *options,
                 struct recording **recording, struct rtfit_error *error)
{
    static const struct import_options defaults;
    const struct importer *importer = NULL;
    struct file_contents contents;

    *recording = NULL;
    if (recording_recognise(path))
        return recording_open(path, recording, error);
    if (!file_read(path, MAX_IMPORTED_BYTES, &contents, error))
        return false;
    bool ok = choose_importer(path, &contents, &importer, error) &&
              recording_create(NULL, path, recording, error) &&
              recording_set_text(*recording, "imported_from", importer->name, error) &&
              importer->read(&contents, options ? options : &defaults, *recording, error);

    free(contents.bytes);
    if (!ok) {
        recording_close(*recording);
        *recording = NULL;
    }
    return ok;
}

bool import_open_all(char *const *paths, size_t count, struct recording ***recordings,
                     struct rtfit_error *error)
{
    *recordings = count ? calloc(count, sizeof(struct recording *)) : NULL;
    if (!*recordings)
        return count ? FAIL_NO_MEMORY(error)
                     : FAIL(error, "give one or more recordings; 'rtfit record' makes one");
    for (size_t i = 0; i < count; i++) {
        if (!import_open(paths[i], NULL, &(*recordings)[i], error))
            return false;
    }
    return true;
}

void import_close_all(struct recording **recordings, size_t count)
{
    for (size_t i = 0; recordings && i < count; i++)
        recording_close(recordings[i]);
    free(recordings);
}
