#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct rtfit_error *error, int system_error, const char *format, ...)
{
    /* Built apart, because an argument may be the old message. */
    struct rtfit_error fresh = {.system_error = system_error};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof(fresh.message), format, arguments);
    va_end(arguments);
    if (system_error != 0)
        error_append(&fresh, ": %s", strerror(system_error));
    *error = fresh;
}

void error_prefix(struct rtfit_error *error, const char *format, ...)
{
    struct rtfit_error placed = {.system_error = error->system_error};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(placed.message, sizeof(placed.message), format, arguments);
    va_end(arguments);
    error_append(&placed, ": %s", error->message);
    *error = placed;
}

void error_append(struct rtfit_error *error, const char *format, ...)
{
    size_t used = strlen(error->message);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof(error->message) - used, format, arguments);
    va_end(arguments);
}
