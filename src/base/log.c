#include "base/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static void (*current_sink)(enum log_level level, const char *message);
static void (*current_listener)(enum log_level level, const char *message, void *context);
static void *listener_context;
static _Thread_local bool muted;

void log_mute_thread(void)
{
    muted = true;
}

void log_set_listener(void (*listener)(enum log_level level, const char *message, void *context),
                      void *context)
{
    current_listener = listener;
    listener_context = context;
}

void log_set_sink(void (*sink)(enum log_level level, const char *message))
{
    current_sink = sink;
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[1536];
    va_list arguments;

    if (muted || (!current_sink && !current_listener))
        return;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    if (current_sink)
        current_sink(level, message);
    if (current_listener && level >= LOG_NOTE)
        current_listener(level, message, listener_context);
}

void log_steps_end(void)
{
    log_message(LOG_BAR, "%s", "");
}

void log_steps(const char *what, uint64_t done, uint64_t total)
{
    static const char full[] = "####################";
    const int width = sizeof(full) - 1;

    if (done >= total)
        log_steps_end();
    else
        log_message(LOG_BAR, "[%-*.*s] %.40s %" PRIu64 " of %" PRIu64, width,
                    (int)((double)done / (double)total * width), full, what, done + 1, total);
}
