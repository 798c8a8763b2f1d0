#include "target/trace/collector.h"

#include <signal.h>

#include "base/clock.h"

#define VOID_CENSUS_LIMIT 3
#define LONGEST_WAIT_NS NS_PER_S

static void hear(struct collector *collector, const struct trace_record *record)
{
    if (record->type == TRACE_API_REACHED && record->api <= API_VULKAN)
        collector->uses_gpu = true;
    if ((record->type == TRACE_FREED || record->type == TRACE_OWNER_ENDED) &&
        record->api <= API_VULKAN)
        collector->freed_ns = max_u64(collector->freed_ns, record->time_ns);
    if (record->type < TRACE_STARTED || record->type > TRACE_EXEC_FAILED)
        return;
    collector->tree_changes++;
    if (collector->samples_host && !collector->failed)
        collector->failed = !watch_list_hear(&collector->watched, record, &collector->error);
}

/* Stops after a ringful, so that a program that never pauses cannot keep sampling away. */
static void drain(struct collector *collector, bool writers_gone)
{
    struct trace_record records[1024];

    for (size_t taken = 0; taken < CHANNEL_SLOTS;) {
        size_t count = ring_take(&collector->ring, records, COUNT_OF(records), writers_gone);

        for (size_t i = 0; i < count; i++)
            hear(collector, &records[i]);
        spool_add_records(&collector->spool, records, count);
        if (count + MESSAGE_RECORD_LIMIT <= COUNT_OF(records))
            return;
        taken += count;
    }
}

static void add(struct collector *collector, enum trace_type type, pid_t pid, uint64_t time_ns,
                const void *payload, size_t bytes)
{
    struct trace_record record = {
        .type = (uint8_t)type, .process = (uint32_t)pid, .time_ns = time_ns};

    spool_add(&collector->spool, record, payload, bytes);
}

static bool glance_at_dma_bufs(struct collector *collector)
{
    const struct watch_list *list = &collector->watched;
    struct file_pages *files = &collector->census.files;
    struct trace_record record = {.type = TRACE_HOST_DMA_BUFS};
    bool incomplete;

    file_pages_clear(files);
    for (size_t i = 0; i < list->processes.count; i++) {
        const struct watched *watched = &list->processes.items[i];

        if (watched->countable &&
            !file_pages_add_descriptors(files, watched->folder, &incomplete, &collector->error))
            return false;
    }
    record.bytes = file_pages_count(files).bytes[PAGES_DMA_BUF];
    spool_add(&collector->spool, record, NULL, 0);
    return true;
}

/* Whether what was read from `time_ns` on is better dropped. The high-water marks make up for it.
 */
static bool is_unsettled(const struct collector *collector, uint64_t time_ns)
{
    return max_u64(collector->ring.channel->unsettled_until_ns, collector->freed_ns) >= time_ns &&
           time_ns - collector->glance_ns < LONGEST_WAIT_NS;
}

/*
 * What a process said before it ended has to come before its end. It may lie behind a slot that
 * another writer has not finished, and then the end waits for a later glance.
 */
static void drain_and_add_ends(struct collector *collector)
{
    struct process_list *gone = &collector->watched.gone;
    uint64_t head = collector->ring.channel->head;

    drain(collector, false);
    if (collector->ring.tail < head)
        return;
    for (size_t i = 0; i < gone->count; i++)
        add(collector, TRACE_HOST_GONE, gone->items[i], clock_now_ns(), NULL, 0);
    gone->count = 0;
}

/* Adds the processes to `size`, unless their readings are dropped. */
static bool glance(struct collector *collector, struct tree_size *size)
{
    const struct watch_list *list = &collector->watched;
    uint64_t time_ns = clock_now_ns();

    if (!watch_list_refresh(&collector->watched, &collector->error))
        return false;
    drain_and_add_ends(collector);
    if (is_unsettled(collector, time_ns))
        return true;
    collector->glance_ns = time_ns;
    for (size_t i = 0; i < list->processes.count; i++) {
        const struct watched *watched = &list->processes.items[i];

        if (!watched->countable)
            continue;
        uint64_t resident_bytes = usage_resident_bytes(&watched->process.usage);

        size->resident_bytes += resident_bytes;
        size->largest_bytes = max_u64(size->largest_bytes, resident_bytes);
        add(collector, TRACE_HOST_USAGE, watched->pid, time_ns, &watched->process,
            sizeof(watched->process));
    }
    return glance_at_dma_bufs(collector);
}

static void add_counted(struct collector *collector, const struct counted_process *counted,
                        uint64_t time_ns)
{
    const size_t batch = TRACE_PAYLOAD_LIMIT / sizeof(struct host_mapping);
    pid_t pid = counted->pid;

    for (size_t i = 0; collector->uses_gpu && i < counted->mappings.count; i += batch) {
        add(collector, TRACE_HOST_MAPPINGS, pid, time_ns, &counted->mappings.items[i],
            min_u64(batch, counted->mappings.count - i) * sizeof(struct host_mapping));
    }
    add(collector, TRACE_HOST_PROCESS, pid, time_ns, &counted->pages, sizeof(counted->pages));
    for (unsigned api = API_CUDA; api <= API_VULKAN; api++) {
        struct trace_record loaded = {
            .type = TRACE_API_LOADED, .api = (uint8_t)api, .process = (uint32_t)pid};

        if (counted->loaded_apis & (1U << api))
            spool_add(&collector->spool, loaded, NULL, 0);
    }
    if (counted->device[0])
        add(collector, TRACE_HOST_DEVICE, pid, time_ns, counted->device, strlen(counted->device));
    if (counted->shortfall)
        add(collector, TRACE_GAP, pid, time_ns, counted->shortfall, strlen(counted->shortfall));
}

/* `changes` is what tree_changes was before the glance that found the processes. */
static bool take_census(struct collector *collector, uint64_t changes)
{
    const struct watch_list *list = &collector->watched;
    struct census *census = &collector->census;
    uint64_t time_ns = clock_now_ns();

    census_clear(census);
    /* Children first: a page that one copies meanwhile then counts too much, not too little. */
    for (size_t i = list->processes.count; i-- > 0;) {
        const struct watched *watched = &list->processes.items[i];

        if (watched->countable &&
            !census_add(census, watched->pid, watched->folder, &watched->process,
                        list->processes.count == 1, &collector->error))
            return false;
    }
    drain(collector, false);
    if ((collector->tree_changes != changes || is_unsettled(collector, time_ns)) &&
        ++collector->void_censuses <= VOID_CENSUS_LIMIT)
        return true;
    for (size_t i = 0; i < census->processes.count; i++)
        add_counted(collector, &census->processes.items[i], time_ns);
    struct page_counts common = file_pages_count(&census->files);

    add(collector, TRACE_HOST_TREE, 0, time_ns, &common, sizeof(common));
    collector->void_censuses = 0;
    return true;
}

static bool sample(struct collector *collector)
{
    struct tree_size size = {.changes = collector->tree_changes, .uses_gpu = collector->uses_gpu};
    uint64_t began_ns = clock_thread_cpu_ns();

    if (!glance(collector, &size))
        return false;
    uint64_t glanced_ns = clock_thread_cpu_ns();
    uint64_t now_ns = clock_now_ns() - collector->start_ns;

    collector->next_glance_ns =
        collector->start_ns + pace_next_glance_ns(&size, now_ns, glanced_ns - began_ns);
    if (!pace_census_is_due(&collector->pace, &size, now_ns))
        return true;
    if (!take_census(collector, size.changes))
        return false;
    pace_note_census(&collector->pace, &size, now_ns, clock_thread_cpu_ns() - glanced_ns,
                     collector->void_censuses == 0);
    return true;
}

/* After a failure it goes on draining, so that the program is not held up. */
static void *collect(void *context)
{
    struct collector *collector = context;

    for (;;) {
        uint32_t rung = collector->ring.channel->doorbell;
        bool samples = collector->samples_host && !collector->failed;

        if (collector->stopping)
            return NULL;
        drain(collector, false);
        if (samples && clock_now_ns() >= collector->next_glance_ns && !sample(collector))
            collector->failed = true;
        ring_wait(&collector->ring, rung,
                  samples ? collector->next_glance_ns : clock_now_ns() + NS_PER_S);
    }
}

/* The program is expected to report in, like any that a traced process starts. */
static bool expect_program(struct collector *collector, struct rtfit_error *error)
{
    struct watch_list *list = &collector->watched;

    if (!process_tree_list(list->keeper, &list->descendants, error))
        return false;
    list->first = list->descendants.count > 0 ? list->descendants.items[0] : 0;
    spool_add(&collector->spool,
              (struct trace_record){.type = TRACE_EXECUTING, .owner = (uint64_t)list->first}, NULL,
              0);
    return true;
}

bool collector_start(struct collector *collector, pid_t keeper, struct rtfit_error *error)
{
    sigset_t all;
    sigset_t before;

    collector->watched.keeper = keeper;
    collector->census.channel_id = collector->ring.segment_id;
    collector->start_ns = clock_now_ns();
    collector->glance_ns = collector->start_ns;
    collector->next_glance_ns =
        collector->start_ns + pace_next_glance_ns(&(struct tree_size){0}, 0, 0);
    if (!expect_program(collector, error))
        return false;
    /* Signals are for the thread that runs the program. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    errno = pthread_create(&collector->thread, NULL, collect, collector);
    collector->running = errno == 0 || FAIL_ERRNO(error, "cannot start the tracer's thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return collector->running;
}

static void join(struct collector *collector)
{
    if (!collector->running)
        return;
    collector->stopping = true;
    ring_wake(&collector->ring);
    pthread_join(collector->thread, NULL);
    collector->running = false;
}

bool collector_stop(struct collector *collector, struct rtfit_error *error)
{
    join(collector);
    drain(collector, true);
    struct trace_record dropped = {.type = TRACE_LOST, .bytes = collector->ring.channel->dropped};

    spool_add(&collector->spool, dropped, NULL, 0);
    if (collector->failed)
        *error = collector->error;
    return !collector->failed || FAIL_AT(error, "cannot follow the program's memory");
}

void collector_free(struct collector *collector)
{
    join(collector);
    census_free(&collector->census);
    watch_list_free(&collector->watched);
    spool_close(&collector->spool);
    ring_close(&collector->ring);
}
