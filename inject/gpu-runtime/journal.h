/* What this process tells rtfit (target/gpu/protocol.h). */
#ifndef GPU_RUNTIME_JOURNAL_H
#define GPU_RUNTIME_JOURNAL_H

#include "base/error.h"
#include "target/gpu/protocol.h"

/* It fills in the process. Either text may be NULL. */
void journal_add(const struct gpu_entry *entry);
/* Each different warning is written once. */
void journal_say(enum gpu_entry_kind kind, const char *format, ...) PRINTF_LIKE(2);

#define journal_warn(...) journal_say(GPU_ENTRY_WARNING, __VA_ARGS__)
#define journal_gap(...) journal_say(GPU_ENTRY_GAP, __VA_ARGS__)

#endif
