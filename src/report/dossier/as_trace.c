/*
 * The Trace Event format, which Perfetto opens. Each run that is shown is a process, and starts at
 * time 0. Its traffic and memory are counters, and its jobs and launches are slices.
 */
#include "report/dossier/forms.h"

#include <inttypes.h>
#include <rtfit/cubin.h>
#include <stdlib.h>

#include "bandwidth/envelope.h"
#include "recording/jobs.h"
#include "report/escape.h"

/* Past this, a point of a counter is the highest of several. */
#define MAX_POINTS 100000
#define MAX_LANES 64

/* Slices on one thread must nest, so those that overlap are spread over several. */
struct lanes {
    const char *name;
    size_t first_thread;
    uint64_t free_from_ns[MAX_LANES];
    size_t count;
};

struct trace {
    FILE *out;
    size_t process;
    struct lanes launches;
};

static void print_time(const char *key, uint64_t ns, FILE *out)
{
    fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

/* The caller adds its fields and ends the object. */
static void begin_event(const struct trace *trace, char phase, size_t thread, const char *name)
{
    fprintf(trace->out, ",\n{\"ph\":\"%c\",\"pid\":%zu,\"tid\":%zu,\"name\":", phase,
            trace->process, thread);
    print_json_text(name, trace->out);
}

static void print_name(const struct trace *trace, const char *of, size_t thread, const char *name)
{
    begin_event(trace, 'M', thread, of);
    fputs(",\"args\":{\"name\":", trace->out);
    print_json_text(name, trace->out);
    fputs("}}", trace->out);
}

static void print_point(const struct trace *trace, const char *name, const char *unit,
                        uint64_t time_ns, uint64_t value)
{
    begin_event(trace, 'C', 0, name);
    print_time("ts", time_ns, trace->out);
    fprintf(trace->out, ",\"args\":{\"%s\":%" PRIu64 "}}", unit, value);
}

static void begin_slice(const struct trace *trace, struct lanes *lanes, const char *name,
                        uint64_t start_ns, uint64_t end_ns)
{
    size_t lane = 0;

    while (lane < lanes->count && lane + 1 < MAX_LANES && lanes->free_from_ns[lane] > start_ns)
        lane++;
    if (lane == lanes->count)
        print_name(trace, "thread_name", lanes->first_thread + lanes->count++, lanes->name);
    lanes->free_from_ns[lane] = end_ns;
    begin_event(trace, 'X', lanes->first_thread + lane, name);
    print_time("ts", start_ns, trace->out);
    print_time("dur", end_ns - start_ns, trace->out);
}

/* Threads are numbered across the whole trace. `group` is 0, 1 or 2. */
static struct lanes lanes_of(const struct trace *trace, size_t group, const char *name)
{
    return (struct lanes){name, 1000000 + (trace->process * 3 + group) * MAX_LANES};
}

static void print_launch(const struct launch_span *launch, void *context)
{
    struct trace *trace = context;
    char *name = rtfit_demangle(launch->name);

    begin_slice(trace, &trace->launches, name ? name : launch->name, launch->start_ns,
                launch->end_ns);
    free(name);
    if (launch->read_bytes == NOT_RECORDED)
        fputs(",\"args\":{\"traffic\":\"not recorded\"}}", trace->out);
    else
        fprintf(trace->out, ",\"args\":{\"read_bytes\":%" PRIu64 ",\"written_bytes\":%" PRIu64 "}}",
                launch->read_bytes, launch->written_bytes);
}

static bool print_jobs(const struct trace *trace, struct recording *recording,
                       const struct run_info *run, struct rtfit_error *error)
{
    struct lanes lanes = lanes_of(trace, 1, "jobs");
    struct jobs jobs = {0};
    bool ok = recording_read_jobs(recording, run, &jobs, error);

    for (size_t i = 0; ok && i < jobs.count; i++) {
        const struct job *job = &jobs.items[i];

        begin_slice(trace, &lanes, job_counts(job) ? "job" : "job (not counted)", job->start_ns,
                    job->end_ns);
        fprintf(trace->out, ",\"args\":{\"sequence\":%" PRIu64 "}}", job->sequence);
    }
    free(jobs.items);
    return ok;
}

static void print_rates(const struct trace *trace, const struct samples *samples,
                        enum channel channel, const struct traffic_source *source)
{
    size_t stride = divide_up(samples->count, MAX_POINTS);
    struct sample before = {0};
    char name[64];

    snprintf(name, sizeof(name), "%s (%s)", channel == READS ? "reads" : "writes",
             evidence_name(source->evidence));
    for (size_t first = 0; first < samples->count; first += stride) {
        uint64_t start_ns = before.wall_ns;
        uint64_t highest = 0;

        for (size_t i = first; i < min_u64(first + stride, samples->count); i++) {
            const struct sample *sample = &samples->items[i];

            if (sample->wall_ns == before.wall_ns)
                continue;
            highest = max_recorded(
                highest,
                bandwidth_of(sample_events(sample, channel) - sample_events(&before, channel),
                             source->event_bytes, sample->wall_ns - before.wall_ns));
            before = *sample;
        }
        if (before.wall_ns > start_ns)
            print_point(trace, name, "bytes/s", start_ns, highest);
    }
    print_point(trace, name, "bytes/s", before.wall_ns, 0);
}

static bool print_traffic(const struct trace *trace, const struct studied_program *program,
                          struct recording *recording, const struct run_info *run,
                          struct rtfit_error *error)
{
    struct traffic_source source = recording_traffic_source(recording);
    struct samples samples = {0};

    if (!has_traffic(program) || source.evidence == EVIDENCE_NONE || (run->flags & RUN_FAILED))
        return true;
    source.event_bytes = program->workload.source.event_bytes;
    bool ok = recording_read_samples(recording, run, &samples, error);

    if (ok)
        print_rates(trace, &samples, READS, &source);
    if (ok && *source.write_event)
        print_rates(trace, &samples, WRITES, &source);
    free(samples.items);
    return ok;
}

static bool print_memory(const struct trace *trace, const struct footprint *footprint,
                         struct rtfit_error *error)
{
    static const char *const names[] = {"requested (measured)", "reserved (modelled)",
                                        "host memory, highest of all runs (measured)"};
    uint64_t last[] = {NOT_RECORDED, NOT_RECORDED, NOT_RECORDED};
    struct memory_timeline timeline;
    bool ok = memory_timeline_make(footprint, MAX_POINTS, &timeline, error);

    for (size_t i = 0; ok && i < timeline.column_count; i++) {
        const struct memory_column *column = &timeline.columns[i];
        const uint64_t now[] = {column->requested_bytes, column->reserved_bytes,
                                column->host_bytes};
        /* A trace with no times gets a microsecond for each call. */
        uint64_t time_ns = i * timeline.column_width * (timeline.by_call ? 1000 : 1);

        for (size_t j = 0; j < COUNT_OF(names); j++) {
            if (now[j] != last[j] && now[j] != NOT_RECORDED)
                print_point(trace, names[j], "bytes", time_ns, now[j]);
            last[j] = now[j];
        }
    }
    free(timeline.columns);
    return ok;
}

static bool print_run(struct trace *trace, const struct studied_program *program,
                      struct recording *recording, const struct run_info *run,
                      struct rtfit_error *error)
{
    char name[1024];

    trace->process++;
    trace->launches = lanes_of(trace, 2, "accelerator");
    snprintf(name, sizeof(name), "%.200s: run %" PRIu64 " of %.700s%s", program->name, run->id,
             recording_name(recording),
             recording_traffic_source(recording).emulated ? " (emulated times)" : "");
    print_name(trace, "process_name", 0, name);
    if (run->wall_ns != NOT_RECORDED) {
        struct lanes lanes = lanes_of(trace, 0, "run");

        begin_slice(trace, &lanes, program->name, 0, run->wall_ns);
        fputc('}', trace->out);
    }
    return print_traffic(trace, program, recording, run, error) &&
           print_jobs(trace, recording, run, error) &&
           recording_each_launch(recording, run->id, print_launch, trace, error) &&
           (run != program->footprint.run || print_memory(trace, &program->footprint, error));
}

static bool print_recording(struct trace *trace, const struct studied_program *program,
                            struct recording *recording, struct rtfit_error *error)
{
    const struct run_info *longest = NULL;
    const struct run_info *fullest = program->footprint.run;

    for (size_t i = 0; i < recording_run_count(recording); i++) {
        const struct run_info *run = recording_run(recording, i);

        if (!longest || max_recorded(longest->wall_ns, run->wall_ns) != longest->wall_ns)
            longest = run;
    }
    return (!longest || print_run(trace, program, recording, longest, error)) &&
           (program->footprint.recording != recording || fullest == longest ||
            print_run(trace, program, recording, fullest, error));
}

bool dossier_print_trace(const struct dossier *dossier, FILE *out, struct rtfit_error *error)
{
    struct trace trace = {out, 1};
    bool ok = true;

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"tid\":0,\"name\":\"process_name\",\"args\":{\"name\":",
          out);
    print_json_text(describe_standing(dossier).message, out);
    fputs("}}", out);
    for (size_t i = 0; i < dossier->requirements.count; i++) {
        const struct requirement *row = &dossier->requirements.items[i];
        char name[1024];

        snprintf(name, sizeof(name), "%s: %.200s: %.700s", standing_name(row->standing),
                 row->subject, row->title);
        begin_event(&trace, 'i', 1, name);
        fprintf(out, ",\"ts\":0,\"s\":\"t\",\"args\":{\"margin\":\"%s\",\"evidence\":\"%s\"}}",
                format_margin(row).text, format_evidence(row->evidence, row->emulated).text);
    }
    for (size_t i = 0; ok && i < dossier->programs.count; i++) {
        const struct studied_program *program = dossier->programs.items[i];

        for (size_t j = 0; ok && j < program->recordings.count; j++)
            ok = print_recording(&trace, program, program->recordings.items[j], error);
    }
    fputs("\n]}\n", out);
    return ok;
}
