#include "target/trace/tracer.h"

#include "target/trace/collector.h"
#include "target/trace/environment.h"
#include "target/trace/transcript.h"

struct tracer {
    struct trace_options options;
    struct trace_environment environment;
    struct collector collector;
    uint64_t start_ns;
};

bool tracer_open(const struct trace_options *options, struct tracer **tracer,
                 struct rtfit_error *error)
{
    struct tracer *opened = calloc(1, sizeof(*opened));

    if (!opened)
        return FAIL_NO_MEMORY(error);
    struct collector *collector = &opened->collector;

    opened->options = *options;
    collector->samples_host = !options->emulated;
    if (!spool_open(&collector->spool, error) ||
        !ring_open(&collector->ring, !options->no_stacks, error) ||
        !trace_environment_make(&opened->environment, &collector->ring, options->malloc, error)) {
        tracer_close(opened);
        return false;
    }
    *tracer = opened;
    return true;
}

char *const *tracer_environment(const struct tracer *tracer)
{
    return tracer->environment.variables;
}

bool tracer_start(struct tracer *tracer, pid_t keeper, uint64_t start_ns, struct rtfit_error *error)
{
    tracer->start_ns = start_ns;
    return collector_start(&tracer->collector, keeper, error);
}

bool tracer_finish(struct tracer *tracer, struct recording *recording, struct rtfit_error *error)
{
    const char *apis =
        tracer->options.malloc ? "cuda,opencl,vulkan,custom,malloc" : "cuda,opencl,vulkan,custom";

    return collector_stop(&tracer->collector, error) &&
           transcribe(&tracer->collector.spool, tracer->start_ns, !tracer->options.emulated,
                      recording, error) &&
           recording_set_text(recording, PROPERTY_TRACED_APIS, apis, error);
}

void tracer_close(struct tracer *tracer)
{
    if (!tracer)
        return;
    collector_free(&tracer->collector);
    trace_environment_free(&tracer->environment);
    free(tracer);
}
