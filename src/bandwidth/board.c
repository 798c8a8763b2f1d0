#include "bandwidth/board.h"

#include "base/yaml.h"

static bool read_format(const struct yaml_value *value, void *board, struct rtfit_error *error)
{
    uint64_t version;

    (void)board;
    return yaml_read_count(value, &version, error) &&
           (version == BOARD_FORMAT_VERSION ||
            FAIL_IN(value, error, "this rtfit reads format %d; use a newer one",
                    BOARD_FORMAT_VERSION));
}

/* It is for the people who read the file. */
static bool read_name(const struct yaml_value *value, void *board, struct rtfit_error *error)
{
    const char *name;

    (void)board;
    return yaml_read_text(value, &name, error);
}

static bool read_line_size(const struct yaml_value *value, void *bytes, struct rtfit_error *error)
{
    return yaml_read_bytes(value, bytes, error) &&
           (*(uint64_t *)bytes > 0 || FAIL_IN(value, error, "it must be more than zero"));
}

static bool read_regulator(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"time", yaml_read_duration, offsetof(struct overhead, time_ns), true},
        {"events", yaml_read_count, offsetof(struct overhead, events)},
        {0},
    };
    struct board *board = field;

    board->has_overhead = true;
    return yaml_read_fields(value, fields, &board->overhead, error);
}

bool board_load(const char *path, struct board *board, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"format", read_format},
        {"name", read_name},
        {"line", read_line_size, offsetof(struct board, line_bytes)},
        {"contention_latency", yaml_read_duration, offsetof(struct board, contention_latency_ns)},
        {"regulator", read_regulator},
        {0},
    };
    struct yaml_value root;

    *board = (struct board){0};
    if (!yaml_load_file(path, &root, error))
        return false;
    bool ok = yaml_read_fields(&root, fields, board, error);

    yaml_release(&root);
    return ok;
}
