/* What the importers of traffic share: a file is one run. */
#ifndef IMPORT_TRAFFIC_FILE_H
#define IMPORT_TRAFFIC_FILE_H

#include "recording/traffic.h"

/* There is at least one sample. */
bool traffic_file_commit(struct recording *recording, const struct traffic_source *source,
                         const struct samples *samples, bool has_cpu_time, uint64_t flags,
                         struct rtfit_error *error);

/* Whether `matches` one of the first lines, leaving room for titles. It is given copies. */
bool traffic_file_has_line(const char *text, bool (*matches)(char *line));

#endif
