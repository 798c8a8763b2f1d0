#include "target/trace/ring.h"

#include <linux/futex.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* Well below the writers' patience, and well above a time slice. */
#define STUCK_LIMIT_NS (500 * NS_PER_MS)
#define STUCK_RETRY_NS NS_PER_MS

static bool no_shared_memory(struct rtfit_error *error)
{
    error_set(error, errno, "cannot make the System V shared memory that tracing needs");
    error_append(error, "; check CONFIG_SYSVIPC and the limits that `ipcs -l` shows");
    return false;
}

bool ring_open(struct ring *ring, bool wants_stacks, struct rtfit_error *error)
{
    *ring = (struct ring){.segment_id = shmget(IPC_PRIVATE, sizeof(struct channel), 0600)};
    if (ring->segment_id < 0)
        return no_shared_memory(error);
    struct channel *channel = shmat(ring->segment_id, NULL, 0);
    bool attached = (intptr_t)channel != -1 || no_shared_memory(error);

    /* Linux lets others attach to a removed segment for as long as somebody has it. */
    shmctl(ring->segment_id, IPC_RMID, NULL);
    if (!attached)
        return false;
    channel->key = clock_now_ns();
    channel->wants_stacks = wants_stacks;
    ring->channel = channel;
    return true;
}

void ring_close(struct ring *ring)
{
    if (ring->channel)
        shmdt(ring->channel);
    ring->channel = NULL;
}

static bool read_slot(const struct ring *ring, uint64_t ticket, struct trace_record *record)
{
    struct channel_slot *slot = &ring->channel->slots[ticket % CHANNEL_SLOTS];
    uint64_t seal = atomic_load_explicit(&slot->seal, memory_order_acquire);

    *record = slot->record;
    return seal == channel_seal(ticket, record);
}

/* How many records the message at the tail has, or 0 unless all of them are there. */
static size_t read_message(const struct ring *ring, struct trace_record *records)
{
    if (!read_slot(ring, ring->tail, records) || records->payload_bytes > TRACE_PAYLOAD_LIMIT ||
        records->type == TRACE_CONTINUED)
        return 0;
    size_t count = 1 + trace_part_count(records->payload_bytes);

    for (size_t i = 1; i < count; i++) {
        if (!read_slot(ring, ring->tail + i, &records[i]))
            return 0;
    }
    if (records->type == TRACE_MADE)
        records->began = ring->tail;
    return count;
}

/* A writer may only have been preempted, so it gets time for as long as there is room. */
static bool should_give_up(struct ring *ring, uint64_t waiting)
{
    uint64_t now_ns = clock_now_ns();

    if (!ring->stuck_since_ns)
        ring->stuck_since_ns = now_ns;
    return waiting > CHANNEL_SLOTS / 2 && now_ns - ring->stuck_since_ns > STUCK_LIMIT_NS;
}

size_t ring_take(struct ring *ring, struct trace_record *records, size_t capacity,
                 bool writers_gone)
{
    uint64_t waiting = ring->channel->head - ring->tail;
    size_t count = 0;

    /* No writer gets this far ahead: the program has overwritten the head. */
    if (waiting > CHANNEL_SLOTS) {
        ring->channel->head = ring->tail;
        ring->channel->tail = ring->tail;
        records[0] = (struct trace_record){.type = TRACE_LOST, .bytes = NOT_RECORDED};
        return 1;
    }
    while (count + MESSAGE_RECORD_LIMIT <= capacity && count < waiting) {
        size_t taken = read_message(ring, &records[count]);

        if (taken > 0) {
            ring->stuck_since_ns = 0;
        } else if (writers_gone || should_give_up(ring, waiting - count)) {
            records[count] = (struct trace_record){.type = TRACE_LOST, .bytes = 1};
            taken = 1;
        } else {
            break;
        }
        count += taken;
        ring->tail += taken;
    }
    if (count > 0)
        ring->channel->tail = ring->tail;
    return count;
}

void ring_wait(struct ring *ring, uint32_t rung, uint64_t until_ns)
{
    /* Writers that are waiting for room do not ring again. */
    if (ring->stuck_since_ns && ring->channel->head - ring->tail > CHANNEL_SLOTS / 2)
        until_ns = min_u64(until_ns, clock_now_ns() + STUCK_RETRY_NS);
    struct timespec until = ns_to_timespec(until_ns);

    syscall(SYS_futex, &ring->channel->doorbell, FUTEX_WAIT_BITSET, rung, &until, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

void ring_wake(struct ring *ring)
{
    ring->channel->doorbell++;
    syscall(SYS_futex, &ring->channel->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
}
