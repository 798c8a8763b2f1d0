/* Progress and warnings. The library is silent until a program, such as the CLI, sets a sink. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"

enum log_level {
    LOG_NOTE,
    LOG_WARNING,
};

void log_set_sink(void (*sink)(enum log_level level, const char *message));
void log_note(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);

#endif
