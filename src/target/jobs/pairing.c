#include "target/jobs/pairing.h"

#include "base/map.h"

#define NO_JOB MAP_ABSENT

/* What is known of a job beyond its row. */
struct link {
    /* The job that its thread had open when it began. */
    size_t outer;
    bool is_open;
    bool ended_on_own_thread;
};

struct pairing {
    struct jobs *jobs;
    ARRAY_OF(struct link) links;
    /* By process and thread: its innermost job, which may have been closed, and its last marker. */
    struct map innermost;
    struct map last_marker_ns;
    /* No job before this one is open. */
    size_t first_open;
};

static struct map_key thread_of(const struct rtfit_job_marker *marker)
{
    return (struct map_key){marker->process, marker->thread};
}

static size_t open_job_of_thread(const struct pairing *pairing, struct map_key thread)
{
    size_t index = map_get(&pairing->innermost, thread);

    /* Other threads close the oldest first, so nothing outside a closed job is open. */
    return index < pairing->links.count && pairing->links.items[index].is_open ? index : NO_JOB;
}

static size_t oldest_open_job(struct pairing *pairing, uint64_t process)
{
    const struct link *links = pairing->links.items;
    size_t count = pairing->links.count;

    while (pairing->first_open < count && !links[pairing->first_open].is_open)
        pairing->first_open++;
    for (size_t i = pairing->first_open; i < count; i++) {
        if (links[i].is_open && pairing->jobs->items[i].process == process)
            return i;
    }
    return pairing->first_open < count ? pairing->first_open : NO_JOB;
}

static bool add_job(struct pairing *pairing, const struct rtfit_job_marker *marker,
                    uint64_t start_ns, struct rtfit_error *error)
{
    struct job job = {pairing->jobs->count, marker->process, marker->thread, start_ns,
                      .counted_ns = NOT_RECORDED};
    struct link link = {open_job_of_thread(pairing, thread_of(marker)), .is_open = true};

    return ARRAY_PUSH(pairing->jobs, job, error) && ARRAY_PUSH(&pairing->links, link, error) &&
           map_put(&pairing->innermost, thread_of(marker), job.sequence, error);
}

static bool end_job(struct pairing *pairing, const struct rtfit_job_marker *marker,
                    uint64_t time_ns, struct rtfit_error *error)
{
    size_t own = open_job_of_thread(pairing, thread_of(marker));
    size_t index = own != NO_JOB ? own : oldest_open_job(pairing, marker->process);

    if (index == NO_JOB) {
        size_t last_ns = map_get(&pairing->last_marker_ns, thread_of(marker));

        index = pairing->jobs->count;
        if (!add_job(pairing, marker, last_ns == MAP_ABSENT ? 0 : last_ns, error))
            return false;
        pairing->jobs->items[index].flags = JOB_UNBEGUN;
    }
    struct link *link = &pairing->links.items[index];

    pairing->jobs->items[index].end_ns = time_ns;
    link->is_open = false;
    link->ended_on_own_thread = own != NO_JOB;
    return own == NO_JOB || link->outer == NO_JOB ||
           map_put(&pairing->innermost, thread_of(marker), link->outer, error);
}

/* Only a job that ended holds others: one whose end is missing must not hide all that follow. */
static void settle_jobs(struct pairing *pairing, uint64_t wall_ns)
{
    for (size_t i = 0; i < pairing->links.count; i++) {
        const struct link *link = &pairing->links.items[i];
        struct job *job = &pairing->jobs->items[i];

        if (link->is_open) {
            job->flags |= JOB_UNFINISHED;
            job->end_ns = wall_ns;
        }
        if (link->outer != NO_JOB && pairing->links.items[link->outer].ended_on_own_thread)
            job->flags |= JOB_NESTED;
        job->start_ns = min_u64(job->start_ns, wall_ns - 1);
        job->end_ns = max_u64(job->end_ns, job->start_ns + 1);
    }
}

static int by_start(const void *a, const void *b)
{
    const struct job *one = a;
    const struct job *other = b;

    if (one->start_ns != other->start_ns)
        return one->start_ns < other->start_ns ? -1 : 1;
    return (one->sequence > other->sequence) - (one->sequence < other->sequence);
}

static void order_jobs(struct jobs *jobs)
{
    struct job *last_to_end = NULL;

    if (jobs->count > 0)
        qsort(jobs->items, jobs->count, sizeof(*jobs->items), by_start);
    for (size_t i = 0; i < jobs->count; i++) {
        struct job *job = &jobs->items[i];

        job->sequence = i;
        if (job->flags & JOB_NESTED)
            continue;
        if (last_to_end && job->start_ns < last_to_end->end_ns) {
            job->flags |= JOB_OVERLAPS;
            last_to_end->flags |= JOB_OVERLAPS;
        }
        if (!last_to_end || job->end_ns > last_to_end->end_ns)
            last_to_end = job;
    }
}

bool pair_markers(const struct markers *markers, uint64_t start_ns, uint64_t wall_ns,
                  struct jobs *jobs, struct rtfit_error *error)
{
    struct pairing pairing = {jobs};
    bool ok = true;

    for (size_t i = 0; ok && i < markers->count; i++) {
        const struct rtfit_job_marker *marker = &markers->items[i];
        uint64_t time_ns = min_u64(excess_u64(marker->time_ns, start_ns), wall_ns);

        ok = (marker->edge == RTFIT_JOB_BEGIN ? add_job(&pairing, marker, time_ns, error)
                                              : end_job(&pairing, marker, time_ns, error)) &&
             map_put(&pairing.last_marker_ns, thread_of(marker), time_ns, error);
    }
    if (ok) {
        settle_jobs(&pairing, wall_ns);
        order_jobs(jobs);
    }
    free(pairing.links.items);
    free(pairing.innermost.entries);
    free(pairing.last_marker_ns.entries);
    return ok;
}

void flag_warmup_jobs(struct jobs *jobs, uint64_t count)
{
    for (size_t i = 0; i < jobs->count && count > 0; i++) {
        if (job_counts(&jobs->items[i])) {
            jobs->items[i].flags |= JOB_WARMUP;
            count--;
        }
    }
}
