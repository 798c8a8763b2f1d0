/*
 * The throttle thread, as in MemGuard: at real-time priority on the program's CPU, it wakes at the
 * last event of a budget and spins until the period ends. The program sees no signal, and runs on
 * if the thread dies. No spin outlasts its period.
 *
 * The kernel gives a twentieth of each second to ordinary tasks, whatever real-time ones want, and
 * the program would use it unchecked. So stalls beyond most of a second are made with signals.
 * A whole CPU cannot be signalled. Where the kernel keeps that share, it is let go for a part of
 * each period instead, which is counted, and is far less harmful than 50 ms at once.
 */
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "target/priority.h"
#include "target/program.h"
#include "target/regulator/lane.h"

#define SLOT_NS (50 * NS_PER_MS)
/* They always cover the last second. */
#define SLOTS 21
#define TURNS_PER_READING 200
#define MAX_SPIN_NS (880 * NS_PER_MS)
/*
 * A running program may share its CPU with other real-time work, which also counts against the
 * kernel's share. So once it is clear that it needs signals anyway, half of each second is left.
 */
#define SHORT_SPIN_NS (500 * NS_PER_MS)
/* A whole CPU that repaid all that a thread above ours had spent would hang. */
#define MAX_CPU_DEBT_NS (100 * NS_PER_MS)

/* Time spent spinning, by when each spin ended. */
struct spin_history {
    uint64_t slot_ns[SLOTS];
    uint64_t total_ns;
    uint64_t newest_slot;
};

struct throttle {
    struct lane *lane;
    struct spin_history history;
    /* The thread's CPU time that the history has had. */
    uint64_t noted_ns;
    uint64_t max_spin_ns;
    bool parked;
    /* The kernel lets the thread spin for as long as it likes. */
    bool has_whole_cpu;
    /* No alarm is set for fewer events than this. */
    uint64_t shortest_alarm;
    long sleeps_at_last_ring;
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

static void note_time(struct throttle *throttle, uint64_t now_ns, uint64_t spent_ns)
{
    struct spin_history *history = &throttle->history;

    forget_old_spins(history, now_ns);
    history->slot_ns[history->newest_slot % SLOTS] += spent_ns;
    history->total_ns += spent_ns;
    throttle->noted_ns += spent_ns;
}

static void spin(struct throttle *throttle, uint64_t from_ns, uint64_t until_ns)
{
    while (clock_now_ns() < until_ns && !throttle->lane->shared->stopping) {
        /* Reading the clock is dear under emulation, and a few hundred cycles late is on time. */
        for (int turn = 0; turn < TURNS_PER_READING; turn++)
            __asm__ volatile("");
    }
    note_time(throttle, until_ns, until_ns - from_ns);
}

/* Waking and setting alarms are real-time work too, and the kernel holds them against its share. */
static void note_other_work(struct throttle *throttle, uint64_t now_ns)
{
    uint64_t used_ns = clock_thread_cpu_ns();

    note_time(throttle, now_ns, excess_u64(used_ns, throttle->noted_ns));
    throttle->noted_ns = used_ns;
}

static void sleep_until(struct lane *lane, uint64_t end_ns)
{
    while (clock_now_ns() < end_ns && !lane->shared->stopping)
        lane_sleep(lane, end_ns, NULL, 0);
}

static void park(struct throttle *throttle, bool parked)
{
    throttle->parked = parked;
    lane_park(throttle->lane, parked);
}

/* Whether the last half second, kept up, would pass the limit. */
static bool nears_the_limit(const struct spin_history *history)
{
    uint64_t sum_ns = 0;

    for (uint64_t back = 0; back < SLOTS / 2; back++)
        sum_ns += history->slot_ns[(history->newest_slot + SLOTS - back) % SLOTS];
    return sum_ns > MAX_SPIN_NS / 2;
}

static void stall_programs(struct throttle *throttle, uint64_t now_ns)
{
    struct lane *lane = throttle->lane;
    uint64_t end_ns = lane->ledger.period_end_ns;

    note_other_work(throttle, now_ns);
    uint64_t spin_ns = throttle->history.total_ns + (end_ns - now_ns);

    if (lane->attached && nears_the_limit(&throttle->history))
        throttle->max_spin_ns = SHORT_SPIN_NS;
    if (spin_ns > throttle->max_spin_ns * 3 / 4)
        lane_expect_parking(lane);
    if (spin_ns <= throttle->max_spin_ns && !throttle->parked) {
        spin(throttle, now_ns, end_ns);
        return;
    }
    park(throttle, true);
    lane->parked_periods++;
    sleep_until(lane, end_ns);
}

/* What the CPU counts while it is stalled is no program's doing, so none repays it. */
static bool stall_cpu(struct throttle *throttle, uint64_t now_ns)
{
    struct lane *lane = throttle->lane;
    uint64_t end_ns = lane->ledger.period_end_ns;
    uint64_t longest_ns = scale_u64(lane->regulation.period_ns, MAX_SPIN_NS, NS_PER_S);
    struct reading reading;

    forget_old_spins(&throttle->history, now_ns);
    bool cut_short = !throttle->has_whole_cpu && end_ns - now_ns > longest_ns &&
                     throttle->history.total_ns + (end_ns - now_ns) > MAX_SPIN_NS;

    spin(throttle, now_ns, cut_short ? now_ns + longest_ns : end_ns);
    sleep_until(lane, end_ns);
    if (!lane_read(lane, &reading, &lane->error))
        return false;
    /* It is late by a whole period only where the kernel took the CPU away. */
    bool let_go = cut_short || clock_now_ns() > end_ns + lane->regulation.period_ns;

    lane->progress.unheld_periods += ledger_write_off(&lane->ledger, reading.events) && let_go;
    return true;
}

/*
 * The alarms count the thread's own events too. Where going to sleep causes more than are left,
 * it would wake itself for the rest of the period, and the program would lose them. So the alarm
 * is put off until the thread gets to sleep. What the program then overspends is repaid.
 */
static void allow_for_own_events(struct throttle *throttle, bool rang)
{
    struct rusage usage;
    bool rang_itself = false;

    if (rang && getrusage(RUSAGE_THREAD, &usage) == 0) {
        rang_itself = usage.ru_nvcsw == throttle->sleeps_at_last_ring;
        throttle->sleeps_at_last_ring = usage.ru_nvcsw;
    }
    throttle->shortest_alarm = rang_itself ? min_u64(4 * throttle->shortest_alarm, INT32_MAX) : 1;
}

/* They are set even where no count has moved, so that an idle probe sees a period's whole cost. */
static bool set_alarms(struct throttle *throttle, bool rang)
{
    struct lane *lane = throttle->lane;
    const struct ledger *ledger = &lane->ledger;

    allow_for_own_events(throttle, rang);
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t left = max_u64(ledger_left(ledger, channel), throttle->shortest_alarm);

        if (ledger->regulation.events[channel] != UNLIMITED_EVENTS &&
            !lane_set_alarm(lane, channel, left))
            return false;
    }
    return true;
}

static void wait_for_arrival(struct lane *lane)
{
    while (!lane->in_use && !lane->shared->stopping)
        lane->in_use = lane_sleep(lane, NO_DEADLINE, &lane->arrival, 1);
    ioctl(lane->arrival.fd, PERF_EVENT_IOC_DISABLE, 0);
    for (size_t i = 0; i < lane->arrival_fds.count; i++)
        ioctl(lane->arrival_fds.items[i], PERF_EVENT_IOC_DISABLE, 0);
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
        if (lane->programs.count == 0)
            lane->progress.unheld_periods += ledger_cap_debt(
                &lane->ledger, divide_up(MAX_CPU_DEBT_NS, lane->regulation.period_ns));
        if (ledger_calls_for_stall(&lane->ledger)) {
            if (lane->programs.count > 0)
                stall_programs(throttle, now_ns);
            else if (!stall_cpu(throttle, now_ns))
                return false;
            continue;
        }
        if (!set_alarms(throttle, rang))
            return false;
        park(throttle, false);
        rang = lane_sleep(lane, lane->ledger.period_end_ns, lane->meter.alarms, CHANNELS);
    }
    return true;
}

/*
 * A program that was running already runs free until this thread has its CPU, and again once it
 * has gone. So the thread keeps those books itself, and neither stretch is charged or reported.
 */
static bool open_books(struct lane *lane)
{
    struct reading reading;

    if (!lane->attached || !lane->in_use)
        return true;
    if (!lane_read(lane, &reading, &lane->error))
        return false;
    ledger_start_from(&lane->ledger, reading.events);
    return true;
}

static bool close_books(struct lane *lane)
{
    struct reading reading;

    if (!lane->attached || !lane->in_use)
        return true;
    lane->books_closed = lane_read(lane, &reading, &lane->error);
    if (lane->books_closed)
        ledger_close(&lane->ledger, reading.events);
    return lane->books_closed;
}

void *throttle_main(void *argument)
{
    struct lane *lane = argument;
    struct throttle throttle = {.lane = lane, .max_spin_ns = MAX_SPIN_NS, .shortest_alarm = 1};

    throttle.has_whole_cpu = lane->programs.count == 0 && !realtime_is_rationed(lane->meter.cpu);
    bool opened = open_books(lane);

    /* The program cannot run on this CPU before the thread first sleeps. */
    sem_post(&lane->shared->ready);
    if (!lane->in_use)
        wait_for_arrival(lane);
    lane->failed = !opened || !enforce(&throttle) || !close_books(lane);
    park(&throttle, false);
    return NULL;
}
