#include "target/trace/transcript.h"

#include "base/text.h"
#include "target/trace/endings.h"
#include "target/trace/traced_tree.h"

struct transcript {
    struct traced_tree tree;
    struct site_names names;
    endings endings;
    size_t next_ending;
    uint64_t message_number;
};

/* Some of the runtime's ways to a context do not go through any public function. */
static bool check_context(struct traced_tree *tree, const struct traced_process *process,
                          const struct trace_record *record, struct rtfit_error *error)
{
    if (record->type != TRACE_MADE || record->api != API_CUDA || !record->owner ||
        record->kind == MEMORY_CONTEXT ||
        ledger_has(&process->ledger, API_CUDA, record->owner ^ TRACE_CONTEXT_TAG))
        return true;
    return gaps_add(&tree->gaps, error,
                    "%s used a CUDA context whose creation was not seen, so its cost is missing",
                    process->coverage.name);
}

static bool take_call(struct traced_tree *tree, struct traced_process *process,
                      const struct trace_record *record, struct rtfit_error *error)
{
    struct trace_record call = *record;
    const struct allocation_event when = {
        .time_ns = tree->now_ns,
        .process = record->process,
        .thread = record->thread,
        .site = sites_find(&process->sites, record->stack),
    };

    if (process->forked_from && call.type == TRACE_FREED)
        call.flags |= TRACE_MAY_BE_UNKNOWN;
    process->alive = true;
    return check_context(tree, process, record, error) &&
           ledger_apply(&process->ledger, &call, &when, tree->recording, error);
}

static bool take_evidence(struct traced_tree *tree, struct coverage *coverage,
                          const struct trace_message *message, struct rtfit_error *error)
{
    const struct trace_record *record = &message->record;
    unsigned api_bit = 1U << (record->api % 32);

    if (record->type == TRACE_API_REACHED)
        coverage->reached_apis |= api_bit;
    if (record->type == TRACE_API_LOADED)
        coverage->loaded_apis |= api_bit;
    if (record->type == TRACE_HOST_DEVICE)
        text_copy(coverage->device, sizeof(coverage->device), message->payload);
    if (record->type == TRACE_LOST)
        gaps_add_lost(&tree->gaps, record->bytes);
    return record->type != TRACE_GAP ||
           gaps_add(&tree->gaps, error, "%s %s", coverage->name[0] ? coverage->name : "a process",
                    message->payload);
}

static bool dispatch(struct transcript *transcript, struct traced_process *process,
                     const struct trace_message *message, struct rtfit_error *error)
{
    struct traced_tree *tree = &transcript->tree;
    enum trace_type type = message->record.type;

    if (type >= TRACE_MADE && type <= TRACE_UNBACKED)
        return take_call(tree, process, &message->record, error);
    if (type == TRACE_MODULE)
        return sites_add_object(&process->sites, &transcript->names, message, error);
    if (type == TRACE_STACK)
        return sites_add_stack(&process->sites, &transcript->names, message, tree->recording,
                               error);
    if ((type >= TRACE_STARTED && type <= TRACE_EXEC_FAILED) || type == TRACE_HOST_GONE)
        return traced_tree_follow_life(tree, process, message, error);
    if (type >= TRACE_HOST_USAGE && type <= TRACE_HOST_TREE)
        return traced_tree_follow_host(tree, process, message, error);
    return take_evidence(tree, &process->coverage, message, error);
}

static bool take_message(const struct trace_message *message, void *context,
                         struct rtfit_error *error)
{
    struct transcript *transcript = context;
    struct traced_tree *tree = &transcript->tree;
    struct traced_process *process = traced_tree_process(tree, message->record.process, error);

    tree->now_ns = max_u64(tree->now_ns, excess_u64(message->record.time_ns, tree->start_ns));
    transcript->message_number++;
    if (!process || !dispatch(transcript, process, message, error))
        return false;
    if (transcript->next_ending == transcript->endings.count ||
        transcript->endings.items[transcript->next_ending] != transcript->message_number)
        return true;
    transcript->next_ending++;
    return traced_tree_end_program(tree, process, error);
}

bool transcribe(struct spool *spool, uint64_t start_ns, bool samples_host,
                struct recording *recording, struct rtfit_error *error)
{
    struct transcript transcript = {.tree = {recording, start_ns, samples_host}};
    bool ok = endings_find(spool, &transcript.endings, error) &&
              spool_each(spool, take_message, &transcript, error) &&
              traced_tree_finish(&transcript.tree, error);

    traced_tree_free(&transcript.tree);
    site_names_free(&transcript.names);
    free(transcript.endings.items);
    return ok;
}
