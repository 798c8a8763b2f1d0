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

struct choice {
    const char *path;
    const struct importer *importer;
};

/* `error` has why it is no text, where it is none. */
static bool recognise_text(const struct file_contents *head, struct choice *choice,
                           struct rtfit_error *error)
{
    struct file_contents text = {malloc(head->size + 1), head->size};

    if (!text.bytes)
        return FAIL_NO_MEMORY(error);
    memcpy(text.bytes, head->bytes, head->size + 1);
    bool is_text = text_normalise(&text, error);

    choice->importer = is_text ? recognise(&text, true) : NULL;
    free(text.bytes);
    return is_text;
}

static bool choose_importer(const struct file_contents *head, void *context,
                            struct rtfit_error *error)
{
    struct choice *choice = context;
    struct rtfit_error why;

    if (head->size == 0)
        return FAIL(error, "%s is empty", choice->path);
    if (strcmp(head->bytes, RECORDING_MAGIC) == 0)
        return FAIL(error, "%s is a recording in a pipe; copy it to a file first", choice->path);
    choice->importer = recognise(head, false);
    bool is_known_kind = choice->importer || recognise_text(head, choice, &why);

    if (choice->importer)
        return true;
    error_set(error, 0, "%s is in no format that rtfit reads", choice->path);
    if (!is_known_kind)
        error_append(error, " (%s)", why.message);
    error_append(error, "; give it a recording");
    for (const struct importer *const *importer = importers; *importer; importer++)
        error_append(error, "%s %s", importer[1] ? "," : " or", (*importer)->name);
    return false;
}

bool import_open(const char *path, const struct import_options *options,
                 struct recording **recording, struct rtfit_error *error)
{
    static const struct import_options defaults;
    struct choice choice = {path};
    struct file_contents contents;

    *recording = NULL;
    if (recording_recognise(path))
        return recording_open(path, recording, error);
    if (!file_read_checked(path, MAX_IMPORTED_BYTES, choose_importer, &choice, &contents, error))
        return false;
    const struct importer *importer = choice.importer;
    bool ok =
        (!importer->is_text || text_normalise(&contents, error) || FAIL_AT(error, "%s", path)) &&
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
