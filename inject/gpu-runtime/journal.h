/* What this process tells rtfit (target/gpu/protocol.h). */
#ifndef GPU_RUNTIME_JOURNAL_H
#define GPU_RUNTIME_JOURNAL_H

#include <stdint.h>

#include "base/error.h"
#include "target/gpu/protocol.h"

struct journal_entry {
    enum gpu_entry_kind kind;
    uint64_t call_number;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t lost_records;
    bool in_graph;
    /* Either may be NULL. */
    const char *kernel;
    const char *text;
};

void journal_add(const struct journal_entry *entry);
/* Each different warning is written once. */
void journal_warn(const char *format, ...) PRINTF_LIKE(1);

#endif
