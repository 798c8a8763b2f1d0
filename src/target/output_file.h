/*
 * Where `record` writes. An earlier file of that name is replaced only by a whole recording: until
 * then the runs go to NAME.partial, where a failure or a kill leaves them.
 */
#ifndef TARGET_OUTPUT_FILE_H
#define TARGET_OUTPUT_FILE_H

#include <limits.h>

#include "recording/recording.h"

struct output_file {
    const char *path;
    /* Where the runs are: `path`, or a name beside it. */
    char current_path[PATH_MAX];
    struct recording *recording;
};

enum output_ending {
    OUTPUT_COMPLETE,
    /* The runs so far take the name, and the earlier file is kept beside it as NAME.old. */
    OUTPUT_INTERRUPTED,
    OUTPUT_FAILED,
};

bool output_file_create(struct output_file *output, const char *path, struct rtfit_error *error);

/* Closes the recording, removes it if it has no run, and says where anything unexpected is. */
bool output_file_close(struct output_file *output, enum output_ending ending,
                       struct rtfit_error *error);

#endif
