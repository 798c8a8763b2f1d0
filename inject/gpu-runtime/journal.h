/* What this process tells rtfit (target/gpu/protocol.h). */
#ifndef GPU_RUNTIME_JOURNAL_H
#define GPU_RUNTIME_JOURNAL_H

#include "base/error.h"
#include "target/gpu/protocol.h"

/* It fills in the process. Either text may be NULL. */
void journal_add(const struct gpu_entry *entry);
/* Each different warning is written once. */
void journal_warn(const char *format, ...) PRINTF_LIKE(1);

#endif
