#include "base/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static void (*current_sink)(enum log_level level, const char *message);

void log_set_sink(void (*sink)(enum log_level level, const char *message))
{
    current_sink = sink;
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[1536];
    va_list arguments;

    if (!current_sink)
        return;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    current_sink(level, message);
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
