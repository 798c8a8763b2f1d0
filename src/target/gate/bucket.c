/* The token bucket of shared.h. It is compiled into the gated process too, so it needs only libc.
 */
#include "target/gate/shared.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* How soon a command that waits notices a change. */
#define NAP_NS (20 * NS_PER_MS)
/* Over a century, and small enough to add to any time. */
#define LONGEST_NS (UINT64_C(1) << 62)

struct gate_file *gate_map(int file, bool writable)
{
    struct stat status;

    if (fstat(file, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size != sizeof(struct gate_file)) {
        errno = EBADMSG;
        return NULL;
    }
    struct gate_file *gate =
        mmap(NULL, sizeof(*gate), PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);

    if (gate == MAP_FAILED)
        return NULL;
    const struct gate_terms *terms = &gate->terms[gate->edition % 2];

    if (memcmp(gate->magic, GATE_MAGIC, sizeof(GATE_MAGIC)) == 0 &&
        gate->version == GATE_FORMAT_VERSION && gate->api >= GATE_CUDA &&
        gate->api <= GATE_OPENCL && terms->charge_count <= GATE_MAX_CHARGES &&
        terms->setting.bytes_per_s > 0)
        return gate;
    gate_unmap(gate);
    errno = EBADMSG;
    return NULL;
}

void gate_unmap(struct gate_file *gate)
{
    munmap(gate, sizeof(*gate));
}

static void raise_to(_Atomic uint64_t *value, uint64_t least)
{
    uint64_t seen = *value;

    while (seen < least && !atomic_compare_exchange_weak(value, &seen, least))
        continue;
}

/* Takes a place under the terms in use, and returns whether the command was recorded. */
static bool queue_up(struct gate_file *gate, struct gate_ticket *ticket, uint64_t now_ns,
                     uint64_t *bytes)
{
    struct gate_setting setting;
    bool recorded;

    do {
        ticket->edition = gate->edition;
        const struct gate_terms *terms = &gate->terms[ticket->edition % 2];

        setting = terms->setting;
        recorded = charges_find(terms->charges, min_u64(terms->charge_count, GATE_MAX_CHARGES),
                                ticket->name_hash, ticket->size, bytes);
        atomic_thread_fence(memory_order_acquire);
    } while (ticket->edition != gate->edition);
    *bytes = max_u64(*bytes, ticket->least_bytes);

    uint64_t rate = max_u64(setting.bytes_per_s, 1);
    uint64_t cost_ns = min_u64(scale_up_u64(*bytes, NS_PER_S, rate), LONGEST_NS);
    uint64_t full_ns = gate->full_ns;

    while (!atomic_compare_exchange_weak(&gate->full_ns, &full_ns,
                                         min_u64(max_u64(full_ns, now_ns) + cost_ns, LONGEST_NS)))
        continue;
    ticket->release_ns =
        max_u64(now_ns, excess_u64(full_ns, scale_u64(setting.burst_bytes, NS_PER_S, rate)));
    return recorded;
}

void gate_take(struct gate_file *gate, struct gate_ticket *ticket, uint64_t now_ns)
{
    uint64_t bytes;

    ticket->taken_ns = now_ns;
    ticket->release_ns = now_ns;
    if (gate->removed)
        return;
    /* A charge that is still to come was made before the machine restarted, and its clock too. */
    if (gate->charged_ns > now_ns && gate->charged_ns > clock_now_ns() + NS_PER_S)
        gate->full_ns = 0;
    gate->charged_ns = now_ns;
    gate->counts[GATE_UNRECORDED] += !queue_up(gate, ticket, now_ns, &bytes);
    gate->counts[GATE_COMMANDS]++;
    gate->counts[GATE_CHARGED_BYTES] += bytes;
    raise_to(&gate->counts[GATE_LARGEST_CHARGE], bytes);
}

void gate_wait(struct gate_file *gate, struct gate_ticket *ticket)
{
    uint64_t now_ns;
    uint64_t bytes;

    if (ticket->release_ns <= ticket->taken_ns)
        return;
    while ((now_ns = clock_now_ns()) < ticket->release_ns && !gate->removed) {
        struct timespec until = ns_to_timespec(min_u64(ticket->release_ns, now_ns + NAP_NS));

        if (gate->edition != ticket->edition)
            queue_up(gate, ticket, now_ns, &bytes);
        else
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
    gate->counts[GATE_DELAYED]++;
    gate->counts[GATE_WAITED_NS] += now_ns - ticket->taken_ns;
}
