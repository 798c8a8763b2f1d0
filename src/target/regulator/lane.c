#include "target/regulator/lane.h"

#include <poll.h>

#include "target/program.h"

bool lane_update(struct lane *lane, uint64_t now_ns)
{
    struct reading reading = {0};

    if (!meter_read(&lane->meter, &reading, &lane->error))
        return false;
    ledger_update(&lane->ledger, now_ns, reading.events);
    return true;
}

bool lane_sleep(struct lane *lane, uint64_t deadline_ns, struct alarm *alarms, size_t count)
{
    struct pollfd waits[1 + CHANNELS] = {{lane->shared->stop_fd, POLLIN, 0}};
    bool rang = false;

    for (size_t i = 0; i < count; i++)
        waits[1 + i] =
            (struct pollfd){alarms[i].ring && !alarms[i].ended ? alarms[i].fd : -1, POLLIN, 0};

    struct timespec timeout = ns_to_timespec(excess_u64(deadline_ns, clock_now_ns()));

    if (ppoll(waits, 1 + count, deadline_ns == NO_DEADLINE ? NULL : &timeout, NULL) <= 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        /* Once its program has gone, an event is ready for ever, and must not keep us awake. */
        alarms[i].ended |= (waits[1 + i].revents & ~POLLIN) != 0;
        rang |= waits[1 + i].revents == POLLIN;
    }
    return rang;
}
