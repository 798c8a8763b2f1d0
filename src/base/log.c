#include "base/log.h"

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
