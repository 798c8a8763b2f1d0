#include "target/trace/traced_tree.h"

#include "base/text.h"

static struct traced_process *find(const struct traced_tree *tree, uint64_t pid)
{
    size_t index = map_get(&tree->index, (struct map_key){pid});

    return index == MAP_ABSENT ? NULL : tree->processes.items[index];
}

struct traced_process *traced_tree_process(struct traced_tree *tree, uint64_t pid,
                                           struct rtfit_error *error)
{
    struct traced_process *process = find(tree, pid);

    if (process)
        return process;
    process = calloc(1, sizeof(*process));
    if (!(process || FAIL_NO_MEMORY(error)) || !ARRAY_PUSH(&tree->processes, process, error)) {
        free(process);
        return NULL;
    }
    process->pid = (uint32_t)pid;
    return map_put(&tree->index, (struct map_key){pid}, tree->processes.count - 1, error) ? process
                                                                                          : NULL;
}

static bool write_process_ended(const struct traced_tree *tree,
                                const struct traced_process *process, struct rtfit_error *error)
{
    const struct allocation_event event = {
        .time_ns = tree->now_ns,
        .process = process->pid,
        .thread = process->pid,
        .action = ALLOCATION_PROCESS_ENDED,
        .observed_reserved_bytes = NOT_RECORDED,
    };

    return !process->ledger.has_events || recording_add_allocation(tree->recording, &event, error);
}

bool traced_tree_end_program(struct traced_tree *tree, struct traced_process *process,
                             struct rtfit_error *error)
{
    struct traced_process *parent = process->forked_from ? find(tree, process->forked_from) : NULL;

    if (!process->alive)
        return true;
    bool ok = write_process_ended(tree, process, error) &&
              host_history_end(&process->history, tree->now_ns, process->forked_children > 0,
                               &tree->timeline, error) &&
              (!process->coverage.hooked ||
               coverage_find_gaps(&process->coverage, tree->samples_host, &tree->gaps, error));

    if (parent && parent->forked_children > 0)
        parent->forked_children--;
    ledger_free(&process->ledger);
    sites_free(&process->sites);
    *process = (struct traced_process){
        .pid = process->pid,
        .exited = process->coverage.left && !process->expected,
        .has_started = process->has_started,
        .ended_ns = tree->now_ns,
        .expected = process->expected,
    };
    return ok;
}

static void expect_nothing(struct traced_process *process)
{
    free(process->expected);
    process->expected = NULL;
}

/* The process has gone for good. */
static bool end_process(struct traced_tree *tree, struct traced_process *process,
                        struct rtfit_error *error)
{
    const struct coverage *coverage = &process->coverage;
    const char *untraced = process->alive && !coverage->hooked ? coverage->name : NULL;

    if (process->expected && (process->expected[0] || !untraced))
        untraced = process->expected;
    if (untraced && !coverage_add_untraced(untraced, &tree->gaps, error))
        return false;
    expect_nothing(process);
    bool ok = traced_tree_end_program(tree, process, error);

    process->exited = true;
    return ok;
}

static bool start_program(struct traced_tree *tree, struct traced_process *process,
                          const struct trace_message *message, struct rtfit_error *error)
{
    struct trace_process reported;

    memcpy(&reported, message->payload, sizeof(reported));
    /* An exec that was made as a bare system call, or by an emulator for its guest. */
    process->coverage.left = true;
    if (!traced_tree_end_program(tree, process, error))
        return false;
    expect_nothing(process);
    process->alive = true;
    process->has_started = true;
    process->exited = false;
    process->coverage = (struct coverage){.hooked = true};
    text_copy(process->coverage.name, PROCESS_NAME_BYTES, reported.name);
    struct traced_process *parent =
        message->record.type == TRACE_FORKED ? find(tree, reported.parent) : NULL;

    if (parent) {
        process->forked_from = parent->pid;
        parent->forked_children++;
    }
    /* The parent was quicker to end than its child to report. */
    if (parent && !parent->alive &&
        !host_timeline_bequeath(&tree->timeline, tree->now_ns, reported.usage.anonymous_bytes,
                                error))
        return false;
    return traced_tree_read_usage(tree, process, message, error);
}

static bool expect_program(struct traced_tree *tree, const struct trace_message *message,
                           struct rtfit_error *error)
{
    struct traced_process *process = traced_tree_process(tree, message->record.owner, error);

    if (!process)
        return false;
    /* posix_spawn returns when the child is already running, and it may have reported first. */
    if (process->pid != message->record.process && process->has_started)
        return true;
    expect_nothing(process);
    process->exited = false;
    process->expected = strdup(message->payload);
    return process->expected || FAIL_NO_MEMORY(error);
}

bool traced_tree_follow_life(struct traced_tree *tree, struct traced_process *process,
                             const struct trace_message *message, struct rtfit_error *error)
{
    switch (message->record.type) {
    case TRACE_STARTED:
    case TRACE_FORKED:
        return start_program(tree, process, message, error);
    case TRACE_LEAVING:
        process->coverage.left = true;
        return traced_tree_read_usage(tree, process, message, error);
    case TRACE_EXECUTING:
        return expect_program(tree, message, error);
    case TRACE_EXEC_FAILED:
        process->coverage.left = false;
        expect_nothing(process);
        return true;
    default:
        return end_process(tree, process, error);
    }
}

bool traced_tree_finish(struct traced_tree *tree, struct rtfit_error *error)
{
    for (size_t i = 0; i < tree->processes.count; i++) {
        if (!end_process(tree, tree->processes.items[i], error))
            return false;
    }
    bool ok = tree->samples_host
                  ? host_timeline_write(&tree->timeline, tree->now_ns + 1, tree->recording, error)
                  : gaps_add(&tree->gaps, error,
                             "the program ran under an emulator, so its host memory was not "
                             "recorded and its GPU calls may not have been; record it with "
                             "--event none");

    return ok && gaps_write(&tree->gaps, tree->recording, error);
}

void traced_tree_free(struct traced_tree *tree)
{
    for (size_t i = 0; i < tree->processes.count; i++) {
        struct traced_process *process = tree->processes.items[i];

        ledger_free(&process->ledger);
        sites_free(&process->sites);
        free(process->history.readings.items);
        free(process->expected);
        free(process);
    }
    free(tree->processes.items);
    free(tree->index.entries);
    free(tree->mappings.items);
    gaps_free(&tree->gaps);
    host_timeline_free(&tree->timeline);
}
