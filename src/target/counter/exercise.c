#include "target/counter/exercise.h"

#include <sys/mman.h>

#include "base/units.h"
#include "target/machine.h"

#define CHUNK_BYTES ((size_t)1 << 20)
#define LEAST_BYTES ((size_t)8 << 20)

/* Lines are written back only once more has been written than the cache holds. */
static bool stream(struct meter *meter, size_t bytes, bool writes, struct reading *reading,
                   struct rtfit_error *error)
{
    volatile char *buffer =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool moved = false;
    bool ok = true;

    if (buffer == MAP_FAILED)
        return FAIL_NO_MEMORY(error);
    /* The second pass reads what the first has pushed out of the cache. */
    for (size_t done = 0; ok && !moved && done < 2 * bytes; done += CHUNK_BYTES) {
        for (size_t i = 0; i < CHUNK_BYTES; i += DEFAULT_EVENT_BYTES)
            buffer[(done + i) % bytes]++;
        ok = meter_read(meter, reading, error);
        moved = reading->events[READS] > 0 && (!writes || reading->events[WRITES] > 0);
    }
    munmap((void *)buffer, bytes);
    return ok;
}

bool counter_exercise(const struct counter *counter, int cpu, bool writes,
                      struct rtfit_error *error)
{
    size_t bytes = max_u64(2 * last_cache_of(cpu).bytes, LEAST_BYTES);
    cpu_set_t there = cpus_only(cpu);
    cpu_set_t allowed;
    struct reading reading = {0};
    struct meter meter;

    if (counter->source.evidence != EVIDENCE_MEASURED)
        return true;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0 ||
        sched_setaffinity(0, sizeof(there), &there) != 0)
        return FAIL_ERRNO(error, "cannot move to CPU %d", cpu);
    bool ok = meter_open(&meter, counter, 0, cpu, error) &&
              stream(&meter, bytes, writes, &reading, error);

    meter_close(&meter);
    sched_setaffinity(0, sizeof(allowed), &allowed);
    if (!ok || (reading.events[READS] > 0 && (!writes || reading.events[WRITES] > 0)))
        return ok;
    return FAIL(error,
                "%s stayed at 0 through %s of traffic on CPU %d, so a limit on it would do "
                "nothing; name another event",
                reading.events[READS] == 0 ? counter->source.read_event
                                           : counter->source.write_event,
                format_bytes(2 * bytes).text, cpu);
}
