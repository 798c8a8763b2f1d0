#include "target/trace/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool spool_failed(const struct spool *spool, struct rtfit_error *error)
{
    error_set(error, errno, "cannot keep the allocation trace in %s", spool->folder);
    error_append(error, "; set TMPDIR to a folder with room");
    return false;
}

bool spool_open(struct spool *spool, struct rtfit_error *error)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];

    spool->folder = folder && folder[0] ? folder : "/tmp";
    snprintf(path, sizeof(path), "%s/rtfit-trace-XXXXXX", spool->folder);
    int fd = mkostemp(path, O_CLOEXEC);

    if (fd < 0)
        return spool_failed(spool, error);
    unlink(path);
    spool->file = fdopen(fd, "w+");
    if (spool->file)
        return true;
    close(fd);
    return FAIL_NO_MEMORY(error);
}

void spool_close(struct spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    spool->file = NULL;
}

void spool_add_records(struct spool *spool, const struct trace_record *records, size_t count)
{
    if (!ferror_unlocked(spool->file) &&
        fwrite_unlocked(records, sizeof(*records), count, spool->file) != count)
        spool->write_errno = errno;
}

void spool_add(struct spool *spool, struct trace_record record, const void *payload, size_t bytes)
{
    record.payload_bytes = (uint16_t)bytes;
    spool_add_records(spool, &record, 1);
    for (size_t at = 0; at < bytes; at += TRACE_PART_BYTES) {
        struct trace_record part = trace_part(payload, bytes, at);

        spool_add_records(spool, &part, 1);
    }
}

/* Adds a record to the message. True when that completes it. */
static bool assemble(struct trace_message *message, size_t *filled, const struct trace_record *next)
{
    if (next->type != TRACE_CONTINUED) {
        message->record = *next;
        *filled = 0;
    } else if (*filled < min_u64(message->record.payload_bytes, TRACE_PAYLOAD_LIMIT)) {
        memcpy(message->payload + *filled, (const char *)next + 1, TRACE_PART_BYTES);
        *filled += TRACE_PART_BYTES;
    } else {
        return false;
    }
    if (*filled < message->record.payload_bytes)
        return false;
    message->payload[message->record.payload_bytes] = '\0';
    return true;
}

bool spool_each(struct spool *spool, message_visitor *visit, void *context,
                struct rtfit_error *error)
{
    struct trace_message message = {0};
    struct trace_record next;
    size_t filled = 0;

    errno = spool->write_errno;
    if (errno != 0 || fseek(spool->file, 0, SEEK_SET) != 0)
        return spool_failed(spool, error);
    while (fread_unlocked(&next, sizeof(next), 1, spool->file) == 1) {
        if (assemble(&message, &filled, &next) && !visit(&message, context, error))
            return false;
    }
    return !ferror(spool->file) || spool_failed(spool, error);
}
