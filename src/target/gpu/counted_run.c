#include "target/gpu/counted_run.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/log.h"
#include "recording/memory.h"
#include "target/gpu/summary.h"
#include "target/gpu/tool_file.h"
#include "target/helper_path.h"
#include "target/interrupt.h"
#include "target/program.h"

static const struct gpu_traffic not_counted = {NOT_RECORDED, NOT_RECORDED, NOT_RECORDED,
                                               NOT_RECORDED};

static bool run_program(const struct invocation *invocation, bool any_status,
                        const struct gpu_session *session, struct rtfit_error *error)
{
    struct launch launch;
    struct program program = {0};
    bool ok = launch_init(&launch, invocation, session->environment.items, error) &&
              program_prepare(&launch, &program, error) && program_run_to_end(&program, error) &&
              (!interrupt_signal() || FAIL(error, "interrupted")) &&
              program_check_started(&program, error) &&
              ((any_status && WIFEXITED(program.report->wait_status)) ||
               check_exit_status(program.name, program.report->wait_status, error));

    program_close(&program);
    launch_release(&launch);
    return ok;
}

struct counted_kernel *counted_run_find(const struct counted_run *run, const char *kernel)
{
    for (size_t i = 0; i < run->kernels.count; i++) {
        if (strcmp(run->kernels.items[i].name, kernel) == 0)
            return &run->kernels.items[i];
    }
    return NULL;
}

static bool add_launch(struct counted_run *run, const struct gpu_entry *entry,
                       struct rtfit_error *error)
{
    const char *name = entry->in_graph ? GPU_GRAPH_NAME : entry->kernel;
    struct counted_kernel *kernel = counted_run_find(run, name);
    size_t index = run->launches.count;

    if (!ARRAY_PUSH(&run->launches, ((struct counted_launch){.next = NO_LAUNCH}), error) ||
        !map_put(&run->calls, (struct map_key){entry->process, entry->call_number}, index, error))
        return false;
    if (kernel) {
        run->launches.items[kernel->last].next = index;
        kernel->last = index;
        return true;
    }
    struct counted_kernel added = {strdup(name), index, index};

    if (added.name && ARRAY_PUSH(&run->kernels, added, error))
        return true;
    free(added.name);
    return FAIL_NO_MEMORY(error);
}

static bool note_uncounted(struct counted_launch *launch, const char *text,
                           struct rtfit_error *error)
{
    char *before = launch->uncounted;
    char *joined;

    if (asprintf(&joined, "%s%s%s", before ? before : "", before ? ", " : "", text) < 0)
        return FAIL_NO_MEMORY(error);
    free(before);
    launch->uncounted = joined;
    return true;
}

/* A number may come again, from a process that has executed another program. */
static bool goes_on_from_earlier(const struct counted_run *run, const struct gpu_entry *entry)
{
    size_t index = map_get(&run->calls, (struct map_key){entry->process, entry->call_number});

    return index != MAP_ABSENT && (entry->in_graph || run->launches.items[index].running);
}

static bool read_entry(const struct gpu_entry *entry, void *context, struct rtfit_error *error)
{
    struct counted_run *run = context;
    struct map_key call = {entry->process, entry->call_number};

    if (gpu_entry_warns(entry))
        log_warning("%s", entry->text);
    if (entry->kind == GPU_ENTRY_GAP && strlen(run->gaps) < sizeof(run->gaps) / 2)
        snprintf(strchr(run->gaps, '\0'), sizeof(run->gaps) / 2, "%.250s; ", entry->text);
    if (entry->kind == GPU_ENTRY_STARTED || gpu_entry_warns(entry))
        return true;
    if (!goes_on_from_earlier(run, entry) && !add_launch(run, entry, error))
        return false;
    struct counted_launch *launch = &run->launches.items[map_get(&run->calls, call)];

    launch->running = entry->kind == GPU_ENTRY_RUNNING;
    launch->awaited_results += entry->kind == GPU_ENTRY_INSTRUMENTED;
    if (entry->lost_records > 0) {
        launch->traffic = not_counted;
        return note_uncounted(launch, "some of its records found the channel full", error);
    }
    if (launch->running || entry->kind == GPU_ENTRY_INSTRUMENTED ||
        entry->kind == GPU_ENTRY_NO_KERNEL)
        return true;
    launch->traffic = not_counted;
    return note_uncounted(launch, entry->text[0] ? entry->text : "out of memory", error);
}

static uint64_t number_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static void add_traffic(struct gpu_traffic *traffic, const json_t *amounts)
{
    traffic->read_sectors += number_at(amounts, "read_sectors");
    traffic->read_bytes += number_at(amounts, "read_bytes");
    traffic->written_sectors += number_at(amounts, "written_sectors");
    traffic->written_bytes += number_at(amounts, "written_bytes");
}

static size_t launch_of(const struct counted_run *run, uint64_t process, const json_t *result)
{
    if (!json_is_object(result))
        return MAP_ABSENT;
    return map_get(&run->calls, (struct map_key){process, number_at(result, "call")});
}

static bool read_result(uint64_t process, json_t *result, void *context, struct rtfit_error *error)
{
    struct counted_run *run = context;
    size_t index = launch_of(run, process, result);
    const json_t *uncounted = json_object_get(result, "uncounted");

    if (index == MAP_ABSENT)
        return FAIL(error, "the traffic tool's results are damaged; is the disk full?");
    struct counted_launch *launch = &run->launches.items[index];
    bool ok = true;

    launch->awaited_results--;
    if (launch->traffic.read_sectors != NOT_RECORDED)
        add_traffic(&launch->traffic, result);
    for (size_t i = 0; ok && i < json_array_size(uncounted); i++)
        ok = note_uncounted(launch, text_at(json_array_get(uncounted, i), "opcode"), error);
    return ok;
}

static bool check_whole(const struct counted_run *run, struct rtfit_error *error)
{
    struct gpu_summary summary = {0};

    for (size_t i = 0; i < run->launches.count; i++) {
        if (run->launches.items[i].running)
            return FAIL(error, "a process ended abruptly while one of its kernels was running");
        if (run->launches.items[i].awaited_results != 0)
            return FAIL(error, "some of the traffic tool's results are lost; is the disk full?");
    }
    if (run->launches.count > 0)
        return true;
    if (gpu_summary_read(&run->session, &summary, error))
        error_set(error, 0, "%s", gpu_summary_why_nothing(&summary));
    gpu_summary_release(&summary);
    return false;
}

bool counted_run_make(const struct invocation *invocation, bool any_status, struct counted_run *run,
                      struct rtfit_error *error)
{
    struct gpu_settings settings = gpu_settings_default();

    settings.choices.json = true;
    gpu_settings_use_home_cache(&settings);
    return (helper_path(GPU_TOOLS_FOLDER "/traffic.so", settings.choices.tool, error) &&
            gpu_session_open(&run->session, &settings, NULL, error) &&
            run_program(invocation, any_status, &run->session, error) &&
            gpu_session_each_entry(&run->session, read_entry, run, error) &&
            gpu_session_each_result(&run->session, read_result, run, error) &&
            check_whole(run, error)) ||
           FAIL_AT(error, "the run that counts the GPU's traffic");
}

struct buffer_walk {
    const struct counted_run *run;
    struct recording *recording;
};

static bool store_buffers(uint64_t process, json_t *result, void *context,
                          struct rtfit_error *error)
{
    const struct buffer_walk *walk = context;
    const json_t *buffers = json_object_get(result, "buffers");

    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const json_t *share = json_array_get(buffers, i);
        struct gpu_buffer_traffic row = {
            .counted = launch_of(walk->run, process, result),
            .buffer = number_at(share, "buffer"),
            .bytes = number_at(share, "bytes"),
            .kernel = text_at(result, "kernel"),
        };

        add_traffic(&row.traffic, share);
        if (!recording_add_site(walk->recording, text_at(share, "call_site"), &row.site, error) ||
            !recording_add_gpu_buffer(walk->recording, &row, error))
            return false;
    }
    return true;
}

bool counted_run_store_buffers(const struct counted_run *run, struct recording *recording,
                               struct rtfit_error *error)
{
    return gpu_session_each_result(&run->session, store_buffers,
                                   &(struct buffer_walk){run, recording}, error);
}

void counted_run_release(struct counted_run *run)
{
    for (size_t i = 0; i < run->launches.count; i++)
        free(run->launches.items[i].uncounted);
    for (size_t i = 0; i < run->kernels.count; i++)
        free(run->kernels.items[i].name);
    free(run->launches.items);
    free(run->kernels.items);
    free(run->calls.entries);
    gpu_session_close(&run->session);
}
