#include "inject/gpu-runtime/runtime.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "inject/gpu-runtime/contexts.h"
#include "inject/gpu-runtime/flight.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/output.h"
#include "inject/gpu-runtime/timing.h"
#include "inject/hooks/gate_client.h"

struct runtime runtime;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned waiting;
static _Thread_local bool inside;
static bool loaded;
static bool started;
/* False in a child of fork, until it calls the driver itself. */
static bool announced;

void runtime_lock(void)
{
    waiting++;
    pthread_mutex_lock(&lock);
    waiting--;
}

bool runtime_is_wanted(void)
{
    return waiting > 0;
}

void runtime_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void runtime_pause(uint64_t ns)
{
    const struct timespec pause = ns_to_timespec(ns);

    runtime_unlock();
    nanosleep(&pause, NULL);
    runtime_lock();
}

void runtime_adopt_thread(void)
{
    inside = true;
}

bool runtime_is_timing(void)
{
    return !runtime.settings.choices.tool[0];
}

bool runtime_only_gates(void)
{
    return !runtime.folder[0] && gate_is_wanted("cuda");
}

static void turn_off(const char *reason)
{
    runtime.file.tool = (struct rtfit_tool){0};
    error_set(&runtime.off, 0, "%s", reason);
}

static void end_process(void)
{
    if (!announced || !runtime_enter())
        return;
    timing_collect_all();
    flight_wait();
    flight_abandon(NULL, "the process exited");
    if (host.binds_deeply())
        journal_gap("launches may be missing: a library was opened with RTLD_DEEPBIND, and the "
                    "driver calls that it links bypass the hooks");
    contexts_say_ended();
    if (runtime.file.tool.end)
        runtime.file.tool.end();
    output_flush();
    turn_off("it was launched while the process was exiting");
    runtime_leave();
}

static void begin_child(void)
{
    pthread_mutex_init(&lock, NULL);
    waiting = 0;
    announced = false;
    flight_forget();
    output_forget();
}

static void start(void)
{
    struct rtfit_error error = {.message = "it gave no reason"};

    started = true;
    if (runtime.file.tool.start && !runtime.file.tool.start(&error)) {
        error_prefix(&error, "the tool did not start");
        turn_off(error.message);
    }
    atexit(end_process);
}

bool runtime_enter(void)
{
    if (inside)
        return false;
    inside = true;
    runtime_lock();
    if (!announced)
        journal_add(&(struct gpu_entry){GPU_ENTRY_STARTED});
    announced = true;
    if (!started)
        start();
    return true;
}

void runtime_leave(void)
{
    runtime_unlock();
    inside = false;
}

static void load_once(void)
{
    const char *folder = getenv(GPU_FOLDER_VARIABLE);
    struct gpu_settings *settings = &runtime.settings;
    struct rtfit_error error;
    void *frame;

    text_copy(runtime.folder, sizeof(runtime.folder), folder ? folder : "");
    loaded = runtime_only_gates() || gpu_settings_read(runtime.folder, settings, &error);
    if (!loaded) {
        fprintf(stderr, "rtfit: warning: no kernel is instrumented: %s\n", error.message);
        return;
    }
    pthread_atfork(NULL, NULL, begin_child);
    if (runtime_is_timing())
        return;
    if (!tool_file_open(settings->choices.tool, settings->options.items, &runtime.file, &error))
        turn_off(error.message);
    /* Its first call loads a library, which must not happen under the lock. */
    backtrace(&frame, 1);
}

bool runtime_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (inside)
        return false;
    inside = true;
    pthread_once(&once, load_once);
    inside = false;
    return loaded;
}
