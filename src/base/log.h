/* Progress and warnings. The library is silent until a program, such as the CLI, sets a sink. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include <stdint.h>

#include "base/error.h"

enum log_level {
    /* These two are worth showing only to someone who is watching. A bar replaces the last one. */
    LOG_BAR,
    LOG_PROGRESS,
    LOG_NOTE,
    LOG_WARNING,
};

void log_set_sink(void (*sink)(enum log_level level, const char *message));
/* Also hands notes and warnings to `listener`, until it is set to NULL. */
void log_set_listener(void (*listener)(enum log_level level, const char *message, void *context),
                      void *context);
/* The log is for one thread, so those that help it call this first. */
void log_mute_thread(void);
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2);
/* Draws a bar of `done` steps in `total`, and takes it away when they are all done. */
void log_steps(const char *what, uint64_t done, uint64_t total);
/* For work that may end early. */
void log_steps_end(void);

#define log_progress(...) log_message(LOG_PROGRESS, __VA_ARGS__)
#define log_note(...) log_message(LOG_NOTE, __VA_ARGS__)
#define log_warning(...) log_message(LOG_WARNING, __VA_ARGS__)

#endif
