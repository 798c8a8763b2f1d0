#include "cli/option_types.h"

#include "base/units.h"

static bool require_positive(const char *text, const uint64_t *value, struct rtfit_error *error)
{
    return *value > 0 || FAIL(error, "'%s' must be more than zero", text);
}

bool option_flag(const char *text, void *field, struct rtfit_error *error)
{
    (void)text;
    (void)error;
    *(bool *)field = true;
    return true;
}

bool option_text(const char *text, void *field, struct rtfit_error *error)
{
    *(const char **)field = text;
    return *text || FAIL(error, "its value is empty");
}

bool option_texts(const char *text, void *field, struct rtfit_error *error)
{
    struct option_list *list = field;

    if (list->count == OPTION_LIST_CAPACITY)
        return FAIL(error, "it can be given %d times at most", OPTION_LIST_CAPACITY);
    return option_text(text, &list->items[list->count++], error);
}

bool option_pids(const char *text, void *field, struct rtfit_error *error)
{
    struct option_pids *list = field;
    uint64_t pid;

    if (list->count == OPTION_LIST_CAPACITY)
        return FAIL(error, "it can be given %d times at most", OPTION_LIST_CAPACITY);
    if (!parse_count(text, &pid, error) || pid == 0 || pid > INT32_MAX)
        return FAIL(error, "'%s' is not a process id", text);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == (pid_t)pid)
            return true;
    }
    list->items[list->count++] = (pid_t)pid;
    return true;
}

bool option_count(const char *text, void *field, struct rtfit_error *error)
{
    return parse_count(text, field, error);
}

bool option_positive_count(const char *text, void *field, struct rtfit_error *error)
{
    return parse_count(text, field, error) && require_positive(text, field, error);
}

bool option_bytes(const char *text, void *field, struct rtfit_error *error)
{
    return parse_bytes(text, field, error) && require_positive(text, field, error);
}

bool option_duration(const char *text, void *field, struct rtfit_error *error)
{
    return parse_duration(text, field, error) && require_positive(text, field, error);
}

bool option_bandwidth(const char *text, void *field, struct rtfit_error *error)
{
    return parse_bandwidth(text, field, error) && require_positive(text, field, error);
}

bool option_frequency(const char *text, void *field, struct rtfit_error *error)
{
    return parse_frequency(text, field, error) && require_positive(text, field, error);
}

bool option_percent(const char *text, void *field, struct rtfit_error *error)
{
    return parse_percent(text, field, error);
}

bool option_bytes_or_zero(const char *text, void *field, struct rtfit_error *error)
{
    return parse_bytes(text, field, error);
}
