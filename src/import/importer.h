/* A format that another tool writes. Each is one file, a line here and a row in import.c. */
#ifndef IMPORT_IMPORTER_H
#define IMPORT_IMPORTER_H

#include "base/file.h"
#include "import/import.h"

struct importer {
    /* As a message lists it: "perf stat -I output". */
    const char *name;
    /* It is given normalised text (base/text.h) instead of the file's bytes. */
    bool is_text;
    /* It sees no more than FILE_HEAD_BYTES. */
    bool (*recognises)(const struct file_contents *contents);
    /* Commits the file's runs to an empty recording, named after it. May cut `contents` up. */
    bool (*read)(struct file_contents *contents, const struct import_options *options,
                 struct recording *recording, struct rtfit_error *error);
};

extern const struct importer perf_stat_importer;
extern const struct importer ewarp_csv_importer;
extern const struct importer rmm_log_importer;
extern const struct importer torch_snapshot_importer;

#endif
