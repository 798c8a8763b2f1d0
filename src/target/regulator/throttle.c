/*
 * The throttle thread, as in MemGuard: at real-time priority on the program's CPU, it wakes at the
 * last event of a budget and spins until the period ends. The program sees no signal, and runs on
 * if the thread dies. No spin outlasts its period.
 *
 * The kernel gives a twentieth of each second to ordinary tasks, whatever real-time ones want, and
 * the program would use it unchecked. So stalls beyond most of a second are made with signals.
 */
#include <sys/ioctl.h>

#include "target/program.h"
#include "target/regulator/lane.h"

#define SLOT_NS (50 * NS_PER_MS)
/* They always cover the last second. */
#define SLOTS 21
#define MAX_SPIN_NS (880 * NS_PER_MS)

/* Time spent spinning, by when each spin ended. */
struct spin_history {
    uint64_t slot_ns[SLOTS];
    uint64_t total_ns;
    uint64_t newest_slot;
};

struct throttle {
    struct lane *lane;
    struct spin_history history;
    bool parked;
    /* The counts at which the alarms are set to ring. */
    uint64_t alarm_at[CHANNELS];
};

static void forget_old_spins(struct spin_history *history, uint64_t now_ns)
{
    uint64_t slot = now_ns / SLOT_NS;

    history->newest_slot = max_u64(history->newest_slot, excess_u64(slot, SLOTS));
    while (history->newest_slot < slot) {
        uint64_t *oldest = &history->slot_ns[++history->newest_slot % SLOTS];

        history->total_ns -= *oldest;
        *oldest = 0;
    }
}

static void spin(struct throttle *throttle, uint64_t from_ns, uint64_t until_ns)
{
    struct spin_history *history = &throttle->history;

    while (clock_now_ns() < until_ns && !throttle->lane->shared->stopping)
        continue;
    forget_old_spins(history, until_ns);
    history->slot_ns[history->newest_slot % SLOTS] += until_ns - from_ns;
    history->total_ns += until_ns - from_ns;
}

static void stall(struct throttle *throttle, uint64_t now_ns)
{
    struct lane *lane = throttle->lane;
    struct parking *parking = &lane->shared->parking;
    uint64_t end_ns = lane->ledger.period_end_ns;

    forget_old_spins(&throttle->history, now_ns);
    uint64_t spin_ns = throttle->history.total_ns + (end_ns - now_ns);

    if (spin_ns > MAX_SPIN_NS * 3 / 4)
        parking->wanted = true;
    if (spin_ns <= MAX_SPIN_NS && !throttle->parked) {
        spin(throttle, now_ns, end_ns);
        return;
    }
    parking_set(parking, &throttle->parked, true);
    lane->parked_periods++;
    while (clock_now_ns() < end_ns && !lane->shared->stopping)
        lane_sleep(lane, end_ns, NULL, 0);
}

/* An alarm that rang may have been for other programs' events, and so needs setting again. */
static bool set_alarms(struct throttle *throttle, bool rang)
{
    struct lane *lane = throttle->lane;
    const struct ledger *ledger = &lane->ledger;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t left = ledger_left(ledger, channel);
        uint64_t at = ledger->counts[channel] + left;

        if (ledger->regulation.events[channel] == UNLIMITED_EVENTS ||
            (at == throttle->alarm_at[channel] && !rang))
            continue;
        if (!lane->meter.counter->kind->set_alarm(&lane->meter, channel, ledger->counts[channel],
                                                  left, &lane->error))
            return false;
        throttle->alarm_at[channel] = at;
    }
    return true;
}

static void wait_for_arrival(struct lane *lane)
{
    while (!lane->in_use && !lane->shared->stopping)
        lane->in_use = lane_sleep(lane, NO_DEADLINE, &lane->arrival, 1);
    ioctl(lane->arrival.fd, PERF_EVENT_IOC_DISABLE, 0);
    ledger_skip_to(&lane->ledger, clock_now_ns());
}

static bool enforce(struct throttle *throttle)
{
    struct lane *lane = throttle->lane;
    bool rang = false;

    while (!lane->shared->stopping) {
        uint64_t now_ns = clock_now_ns();

        if (!lane_update(lane, now_ns))
            return false;
        if (ledger_calls_for_stall(&lane->ledger)) {
            stall(throttle, now_ns);
            continue;
        }
        if (!set_alarms(throttle, rang))
            return false;
        parking_set(&lane->shared->parking, &throttle->parked, false);
        rang = lane_sleep(lane, lane->ledger.period_end_ns, lane->meter.alarms, CHANNELS);
    }
    return true;
}

void *throttle_main(void *argument)
{
    struct lane *lane = argument;
    struct throttle throttle = {.lane = lane};

    /* The program cannot run on this CPU before the thread first sleeps. */
    sem_post(&lane->shared->ready);
    if (!lane->in_use)
        wait_for_arrival(lane);
    lane->failed = !enforce(&throttle);
    parking_set(&lane->shared->parking, &throttle.parked, false);
    return NULL;
}
