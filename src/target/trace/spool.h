/*
 * Where a run's records wait until it has ended, so that little work is done beside the program.
 * It is a file with no name, and is written once and then read as often as needed.
 */
#ifndef TARGET_TRACE_SPOOL_H
#define TARGET_TRACE_SPOOL_H

#include <stdio.h>

#include "target/trace/channel.h"

struct spool {
    FILE *file;
    const char *folder;
    int write_errno;
};

/* A record with its payload put together again, and followed by a NUL. */
struct trace_message {
    struct trace_record record;
    _Alignas(uint64_t) char payload[TRACE_PAYLOAD_LIMIT + TRACE_PART_BYTES + 1];
};

bool spool_open(struct spool *spool, struct rtfit_error *error);
void spool_close(struct spool *spool);

/* These take whole messages. A failure to write is reported by spool_each. */
void spool_add_records(struct spool *spool, const struct trace_record *records, size_t count);
void spool_add(struct spool *spool, struct trace_record record, const void *payload, size_t bytes);

typedef bool message_visitor(const struct trace_message *message, void *context,
                             struct rtfit_error *error);

/* Visits the messages in order. */
bool spool_each(struct spool *spool, message_visitor *visit, void *context,
                struct rtfit_error *error);

#endif
