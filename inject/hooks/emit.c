#include "inject/hooks/emit.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "target/trace/usage.h"

/* How long a writer waits for a reader that has stopped, before it counts the record as lost. */
#define PATIENCE_NS (2 * NS_PER_S)
#define NO_TICKET UINT64_MAX

static struct channel *_Atomic attached;
static atomic_flag attach_tried = ATOMIC_FLAG_INIT;
static uint32_t process_id;
static uint32_t parent_id;
static THREAD_LOCAL uint32_t thread_id;

/* In another IPC namespace, or a later run, the same id may name somebody else's segment. */
static struct channel *attach(const char *variable)
{
    char *rest;
    int id = (int)strtol(variable, &rest, 10);
    struct shmid_ds segment;

    if (*rest != ':' || shmctl(id, IPC_STAT, &segment) != 0 ||
        segment.shm_segsz != sizeof(struct channel))
        return NULL;
    struct channel *channel = shmat(id, NULL, 0);

    if ((intptr_t)channel == -1)
        return NULL;
    if (channel->key == strtoull(rest + 1, NULL, 10))
        return channel;
    shmdt(channel);
    return NULL;
}

struct channel *emit_channel(void)
{
    struct channel *channel = atomic_load_explicit(&attached, memory_order_acquire);

    /* A sanitizer may call a hook before libc has an environment. */
    if (channel || !environ || atomic_flag_test_and_set(&attach_tried))
        return channel;
    int saved_errno = errno;
    const char *variable = getenv(CHANNEL_VARIABLE);

    process_id = (uint32_t)getpid();
    attached = variable ? attach(variable) : NULL;
    errno = saved_errno;
    emit_usage(TRACE_STARTED);
    return attached;
}

static void wake_reader(struct channel *channel)
{
    int saved_errno = errno;

    channel->doorbell++;
    syscall(SYS_futex, &channel->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
    errno = saved_errno;
}

/* False when the reader does not move on from `tail`. */
static bool wait_for_reader(struct channel *channel, uint64_t tail)
{
    const struct timespec pause = ns_to_timespec(20 * NS_PER_US);
    int saved_errno = errno;

    if (channel->stalled_at == tail + 1)
        return false;
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;

    wake_reader(channel);
    /* nanosleep itself would be a cancellation point in a function that has none. */
    while (channel->tail == tail && clock_now_ns() < deadline_ns)
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, NULL);
    errno = saved_errno;
    if (channel->tail != tail)
        return true;
    channel->stalled_at = tail + 1;
    return false;
}

static uint64_t take_tickets(struct channel *channel, uint64_t count)
{
    for (;;) {
        uint64_t tail = channel->tail;
        uint64_t head = channel->head;

        if (head + count - tail > CHANNEL_SLOTS) {
            if (!wait_for_reader(channel, tail))
                return NO_TICKET;
        } else if (atomic_compare_exchange_weak(&channel->head, &head, head + count)) {
            return head;
        }
    }
}

static void fill_slot(struct channel *channel, uint64_t ticket, const struct trace_record *record)
{
    struct channel_slot *slot = &channel->slots[ticket % CHANNEL_SLOTS];

    slot->record = *record;
    atomic_store_explicit(&slot->seal, channel_seal(ticket, record), memory_order_release);
    if (ticket % CHANNEL_WAKE_SLOTS == CHANNEL_WAKE_SLOTS - 1)
        wake_reader(channel);
}

static void stamp(struct trace_record *record)
{
    record->time_ns = clock_now_ns();
    /* A child of vfork names itself, and must not leave its id in its parent's thread. */
    if (record->process) {
        record->thread = record->process;
        return;
    }
    if (!thread_id)
        thread_id = (uint32_t)syscall(SYS_gettid);
    record->process = process_id;
    record->thread = thread_id;
}

void emit_payload(struct trace_record *record, const void *payload, size_t bytes)
{
    struct channel *channel = emit_channel();

    if (!channel)
        return;
    record->payload_bytes = (uint16_t)bytes;
    stamp(record);
    uint64_t ticket = take_tickets(channel, 1 + trace_part_count(bytes));

    if (ticket == NO_TICKET) {
        channel->dropped++;
        return;
    }
    fill_slot(channel, ticket, record);
    for (size_t at = 0; at < bytes; at += TRACE_PART_BYTES) {
        struct trace_record part = trace_part(payload, bytes, at);

        fill_slot(channel, ++ticket, &part);
    }
}

void emit(struct trace_record *record)
{
    emit_payload(record, NULL, 0);
}

void emit_text(struct trace_record *record, const char *text)
{
    emit_payload(record, text, strnlen(text, TRACE_PAYLOAD_LIMIT));
}

void emit_gap(_Atomic bool *said, const char *reason)
{
    if (!atomic_exchange(said, true))
        emit_text(&(struct trace_record){.type = TRACE_GAP}, reason);
}

void read_small_file(const char *path, char *text, size_t size)
{
    int saved_errno = errno;
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = 0;

    if (file >= 0) {
        length = syscall(SYS_read, file, text, size - 1);
        syscall(SYS_close, file);
    }
    text[length > 0 ? length : 0] = '\0';
    errno = saved_errno;
}

void emit_usage(enum trace_type stage)
{
    char status[2048];

    if (!attached)
        return;
    read_small_file("/proc/thread-self/status", status, sizeof(status));
    struct trace_process process = {.usage = usage_parse(status), .parent = parent_id};
    struct rusage used;

    if (getrusage(RUSAGE_SELF, &used) == 0)
        process.faulted_bytes = (uint64_t)used.ru_minflt * (uint64_t)getpagesize();
    usage_name(status, process.name);
    emit_payload(&(struct trace_record){.type = (uint8_t)stage}, &process, sizeof(process));
}

void emit_after_fork(void)
{
    parent_id = process_id;
    process_id = (uint32_t)getpid();
    thread_id = process_id;
    emit_usage(TRACE_FORKED);
}

bool emit_is_own_process(void)
{
    return process_id == (uint32_t)getpid();
}
