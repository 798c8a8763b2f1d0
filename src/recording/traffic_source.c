#include "recording/traffic.h"

#include <string.h>

#include "base/text.h"

enum evidence evidence_of_event(const char *name)
{
    /* Parts of the names of events that are known not to be traffic to DRAM. */
    static const char *const proxies[] = {
        "fault",     "clock",  "switch", "migration",   "software/",  "cycle",
        "inst",      "branch", "br_",    "tlb",         "l1-",        "l1d",
        "l1i",       "msr/",   "power/", "mem:",        "dummy",      "_time",
        "syscalls:", "sched:", "kmem:",  "exceptions:", "references", "uops",
    };

    for (size_t i = 0; i < COUNT_OF(proxies); i++) {
        if (strcasestr(name, proxies[i]))
            return EVIDENCE_PROXY;
    }
    return strcmp(name, "cs") == 0 ? EVIDENCE_PROXY : EVIDENCE_MEASURED;
}

bool recording_set_traffic_source(struct recording *recording, const struct traffic_source *source,
                                  struct rtfit_error *error)
{
    if (source->evidence == EVIDENCE_NONE)
        return true;
    if (*source->write_event &&
        !recording_set_text(recording, "write_event", source->write_event, error))
        return false;
    return recording_set_text(recording, "evidence", evidence_name(source->evidence), error) &&
           recording_set_text(recording, "read_event", source->read_event, error) &&
           recording_set_number(recording, "emulated", source->emulated, error) &&
           recording_set_number(recording, "event_bytes_assumed", source->size_is_assumed, error) &&
           recording_set_number(recording, "event_bytes", source->event_bytes, error);
}

static const char *text_or_empty(const struct recording *recording, const char *key)
{
    const char *text = recording_text(recording, key);

    return text ? text : "";
}

struct traffic_source recording_traffic_source(const struct recording *recording)
{
    struct traffic_source source = {
        .emulated = recording_number(recording, "emulated") == 1,
        .event_bytes = recording_number(recording, "event_bytes"),
        .size_is_assumed = recording_number(recording, "event_bytes_assumed") == 1,
    };

    while (source.evidence < EVIDENCE_NONE &&
           strcmp(evidence_name(source.evidence), text_or_empty(recording, "evidence")) != 0)
        source.evidence++;
    if (source.event_bytes == 0 || source.event_bytes == NOT_RECORDED)
        source.evidence = EVIDENCE_NONE;
    text_copy(source.read_event, EVENT_NAME_SIZE, text_or_empty(recording, "read_event"));
    text_copy(source.write_event, EVENT_NAME_SIZE, text_or_empty(recording, "write_event"));
    return source;
}

struct run_info run_of_samples(const struct traffic_source *source, const struct samples *samples,
                               bool has_cpu_time)
{
    const struct sample *last = &samples->items[samples->count - 1];
    struct run_info run = {
        .wall_ns = last->wall_ns,
        .cpu_ns = has_cpu_time ? last->cpu_ns : NOT_RECORDED,
        .preempted_ns = NOT_RECORDED,
        .reads = last->reads,
        .writes = *source->write_event ? last->writes : NOT_RECORDED,
    };

    if (run.reads == 0)
        run.flags |= RUN_READS_NEVER_MOVED;
    if (run.writes == 0)
        run.flags |= RUN_WRITES_NEVER_MOVED;
    return run;
}
