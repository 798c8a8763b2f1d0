/*
 * Regulation with no privilege: it polls the program's summed count and stops the tree with
 * signals. A period can overshoot by what the program does between two polls.
 */
#include "target/priority.h"
#include "target/regulator/lane.h"

#define POLLS_PER_PERIOD 10
#define MIN_POLL_NS (50 * NS_PER_US)

void *poller_main(void *argument)
{
    struct lane *lane = argument;
    struct ledger *ledger = &lane->ledger;
    uint64_t poll_ns = max_u64(ledger->regulation.period_ns / POLLS_PER_PERIOD, MIN_POLL_NS);

    priority_raise();
    lane_expect_parking(lane);
    sem_post(&lane->shared->ready);
    while (!lane->shared->stopping && !lane->failed) {
        uint64_t now_ns = clock_now_ns();

        lane->failed = !lane_update(lane, now_ns);
        bool parked = ledger_calls_for_stall(ledger);

        lane_park(lane, parked);
        lane_sleep(
            lane, parked ? ledger->period_end_ns : min_u64(now_ns + poll_ns, ledger->period_end_ns),
            NULL, 0);
    }
    lane_park(lane, false);
    return NULL;
}
