/* Opens any file that an analysis takes: a recording, or another tool's file read as one. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "recording/recording.h"

/* What some formats leave unsaid. Zero is "not given". */
struct import_options {
    /* Which of the file's events are the reads and the writes. */
    const char *event;
    const char *write_event;
    /* The clock of a file that counts cycles instead of time. */
    uint64_t clock_hz;
    /* The bytes that one count stands for. */
    uint64_t event_bytes;
};

/* The format is recognised by content. `options` may be NULL. */
bool import_open(const char *path, const struct import_options *options,
                 struct recording **recording, struct rtfit_error *error);

/* Opens every file, with no options. Close them whether or not this succeeds. */
bool import_open_all(char *const *paths, size_t count, struct recording ***recordings,
                     struct rtfit_error *error);
void import_close_all(struct recording **recordings, size_t count);

#endif
