#include "report/traffic.h"

#include <string.h>

#include "bandwidth/budget.h"
#include "recording/commands.h"
#include "recording/gpu.h"
#include "report/printable.h"
#include "target/load/published.h"

void print_evidence(const struct traffic_source *source, FILE *out)
{
    struct formatted size = format_bytes(source->event_bytes);

    if (source->evidence == EVIDENCE_NONE)
        fputs("Traffic: not recorded\n", out);
    else if (strcmp(source->read_event, LOAD_EVENT) == 0)
        fprintf(out, "Traffic: modelled (the lines that rtfit load touched, %s each)\n", size.text);
    else if (strcmp(source->read_event, OPENCL_READ_EVENT) == 0)
        fprintf(out, "Traffic: modelled (the sizes of OpenCL commands' buffers, in events of %s)\n",
                size.text);
    else if (source->evidence == EVIDENCE_MODELLED)
        fprintf(out, "Traffic: modelled (misses of the cache model, %s each); times are emulated\n",
                size.text);
    else if (strcmp(source->read_event, GPU_READ_EVENT) == 0)
        fprintf(
            out,
            "Traffic: proxy (GPU kernels' requests to the cache, %s each, not DRAM transactions)\n",
            size.text);
    else if (source->evidence == EVIDENCE_PROXY)
        fprintf(out, "Traffic: proxy (%s, which is not memory traffic, taken as %s each)\n",
                printable(source->read_event).text, size.text);
    else
        fprintf(out, "Traffic: measured (%s, %s each)\n", printable(source->read_event).text,
                size.text);
}

json_t *json_with_evidence(json_t *object, const struct traffic_source *source)
{
    bool counted = source->evidence != EVIDENCE_NONE;
    json_t *all =
        json_pack("{s:s s:b s:o s:o s:o}", "evidence", evidence_name(source->evidence), "emulated",
                  source->emulated, "event", json_text(counted ? source->read_event : NULL),
                  "write_event", json_text(*source->write_event ? source->write_event : NULL),
                  "event_bytes", json_quantity(counted ? source->event_bytes : NOT_RECORDED));
    bool merged = json_object_update(all, object) == 0;

    json_decref(object);
    if (merged)
        return all;
    json_decref(all);
    return NULL;
}

const char *verdict_caveat(const struct traffic_source *source)
{
    if (source->emulated)
        return " These are emulated times, not those of the hardware.";
    return source->evidence == EVIDENCE_PROXY ? " This rests on a proxy, not on memory traffic."
                                              : "";
}

struct formatted format_budget(uint64_t events, uint64_t event_bytes, uint64_t period_ns)
{
    struct formatted out;

    snprintf(out.text, sizeof(out.text), "%.26sev (%.16s)", format_count(events).text,
             format_bandwidth(bandwidth_of(events, event_bytes, period_ns)).text);
    return out;
}

json_t *json_budget(uint64_t events)
{
    return json_quantity(events == UNLIMITED_EVENTS ? NOT_RECORDED : events);
}

struct formatted format_share(double part, double whole, bool with_sign)
{
    struct formatted out;

    snprintf(out.text, sizeof(out.text), with_sign ? "%+.1f%%" : "%.1f%%",
             whole > 0 ? 100 * part / whole : 0);
    return out;
}
