#include "target/gpu/summary.h"

#include <stdlib.h>
#include <string.h>

static bool add_unpatched(struct gpu_summary *summary, const struct gpu_entry *entry,
                          struct rtfit_error *error)
{
    for (size_t i = 0; i < summary->unpatched.count; i++) {
        struct unpatched_kernel *known = &summary->unpatched.items[i];

        if (strcmp(known->kernel, entry->kernel) == 0 && strcmp(known->reason, entry->text) == 0) {
            known->launches++;
            return true;
        }
    }
    if (!ARRAY_RESERVE(&summary->unpatched, summary->unpatched.count + 1, error))
        return false;
    struct unpatched_kernel *added = &summary->unpatched.items[summary->unpatched.count++];

    *added = (struct unpatched_kernel){strdup(entry->kernel), strdup(entry->text), 1};
    return (added->kernel && added->reason) || FAIL_NO_MEMORY(error);
}

static bool add_warning(struct word_list *warnings, const char *text, struct rtfit_error *error)
{
    for (size_t i = 0; i < warnings->count; i++) {
        if (strcmp(warnings->items[i], text) == 0)
            return true;
    }
    return word_list_add(warnings, error, "%s", text);
}

static void add_loss(struct gpu_summary *summary, const struct gpu_entry *entry)
{
    if (entry->lost_records == 0 || (entry->process == summary->last_loss.process &&
                                     entry->call_number == summary->last_loss.call_number))
        return;
    summary->lost_records += entry->lost_records;
    summary->last_loss =
        (struct gpu_entry){entry->kind, entry->call_number, .process = entry->process};
}

static void note_end(struct gpu_summary *summary, const struct gpu_entry *entry)
{
    struct map_key call = {entry->process, entry->call_number};

    for (size_t i = summary->running.count; i-- > 0;) {
        if (memcmp(&summary->running.items[i], &call, sizeof(call)) == 0)
            summary->running.items[i] = summary->running.items[--summary->running.count];
    }
}

static bool add_entry(const struct gpu_entry *entry, void *context, struct rtfit_error *error)
{
    struct gpu_summary *summary = context;

    if (gpu_entry_warns(entry))
        return add_warning(&summary->warnings, entry->text, error);
    if (entry->kind == GPU_ENTRY_RUNNING)
        return ARRAY_PUSH(&summary->running, ((struct map_key){entry->process, entry->call_number}),
                          error);
    summary->processes += entry->kind == GPU_ENTRY_STARTED;
    if (entry->kind == GPU_ENTRY_STARTED || entry->kind == GPU_ENTRY_NO_KERNEL)
        return true;
    note_end(summary, entry);
    summary->launches++;
    summary->instrumented += entry->kind == GPU_ENTRY_INSTRUMENTED;
    summary->filtered += entry->kind == GPU_ENTRY_FILTERED;
    summary->sampled_out += entry->kind == GPU_ENTRY_SAMPLED_OUT;
    summary->declined += entry->kind == GPU_ENTRY_DECLINED;
    add_loss(summary, entry);
    return entry->kind != GPU_ENTRY_UNPATCHED || add_unpatched(summary, entry, error);
}

bool gpu_summary_read(const struct gpu_session *session, struct gpu_summary *summary,
                      struct rtfit_error *error)
{
    return gpu_session_each_entry(session, add_entry, summary, error) &&
           (summary->running.count == 0 ||
            add_warning(&summary->warnings,
                        "a launch has no results: its process ended abruptly while it ran patched",
                        error));
}

const char *gpu_summary_why_nothing(const struct gpu_summary *summary)
{
    if (summary->instrumented > 0)
        return NULL;
    if (summary->processes == 0)
        return "no call of CUDA's driver was seen. Either the program made none, or the hooks did "
               "not reach it: it is static or setuid, drops LD_PRELOAD, or uses RTLD_DEEPBIND";
    if (summary->launches == 0)
        return "the program used CUDA's driver, but no launch of a kernel was seen to end";
    if (summary->unpatched.count > 0)
        return "no chosen kernel could run patched";
    if (summary->filtered == summary->launches)
        return "--kernel and --exclude match no kernel that was launched; 'rtfit gpu list' gives "
               "their names";
    return summary->declined > 0 ? "the tool chose the original code for every launch"
                                 : "--skip, --every and --limit left no launch";
}

void gpu_summary_release(struct gpu_summary *summary)
{
    for (size_t i = 0; i < summary->unpatched.count; i++) {
        free(summary->unpatched.items[i].kernel);
        free(summary->unpatched.items[i].reason);
    }
    free(summary->unpatched.items);
    free(summary->running.items);
    word_list_release(&summary->warnings);
}
