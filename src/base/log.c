#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static void (*current_sink)(enum log_level level, const char *message);

void log_set_sink(void (*sink)(enum log_level level, const char *message))
{
    current_sink = sink;
}

static void emit(enum log_level level, const char *format, va_list arguments)
{
    char message[1024];

    if (!current_sink)
        return;
    vsnprintf(message, sizeof(message), format, arguments);
    current_sink(level, message);
}

void log_note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    emit(LOG_NOTE, format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    emit(LOG_WARNING, format, arguments);
    va_end(arguments);
}
