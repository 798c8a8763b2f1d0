/* Reads a board. Each key overrides what the board that it is `based_on` has. */
#include <string.h>

#include "bandwidth/board.h"
#include "base/text.h"
#include "base/units.h"

#define MAX_BASES 8
#define MAX_CPUS 1024
#define IN_BOARD(member) offsetof(struct board, member)

static bool read_format(const struct yaml_value *value, void *board, struct rtfit_error *error)
{
    uint64_t version;

    (void)board;
    return yaml_read_count(value, &version, error) &&
           (version == BOARD_FORMAT_VERSION ||
            FAIL_IN(value, error, "this rtfit reads format %d; use a newer one",
                    BOARD_FORMAT_VERSION));
}

static bool copy_text(const struct yaml_value *value, const char *text, char *to, size_t size,
                      struct rtfit_error *error)
{
    text_copy(to, size, text);
    return strlen(text) < size ||
           FAIL_IN(value, error, "it can have %zu characters at most", size - 1);
}

static bool read_name(const struct yaml_value *value, void *name, struct rtfit_error *error)
{
    const char *text;

    return yaml_read_text(value, &text, error) &&
           copy_text(value, text, name, BOARD_NAME_SIZE, error);
}

static bool read_long_text(const struct yaml_value *value, void *to, struct rtfit_error *error)
{
    const char *text;

    return yaml_read_text(value, &text, error) &&
           copy_text(value, text, to, BOARD_TEXT_SIZE, error);
}

static bool check_positive(const struct yaml_value *value, const uint64_t *amount,
                           struct rtfit_error *error)
{
    return *amount > 0 || FAIL_IN(value, error, "it must be more than zero");
}

static bool read_size(const struct yaml_value *value, void *bytes, struct rtfit_error *error)
{
    return yaml_read_bytes(value, bytes, error) && check_positive(value, bytes, error);
}

static bool read_rate(const struct yaml_value *value, void *rate, struct rtfit_error *error)
{
    return yaml_read_bandwidth(value, rate, error) && check_positive(value, rate, error);
}

static bool read_clock(const struct yaml_value *value, void *hz, struct rtfit_error *error)
{
    return yaml_read_frequency(value, hz, error) && check_positive(value, hz, error);
}

static bool read_cpu_count(const struct yaml_value *value, void *count, struct rtfit_error *error)
{
    return yaml_read_count(value, count, error) && check_positive(value, count, error) &&
           (*(uint64_t *)count <= MAX_CPUS ||
            FAIL_IN(value, error, "it can be %d at most", MAX_CPUS));
}

/* A bare 0.97 would be read as 0.97%, so the sign is required. */
static bool read_share(const struct yaml_value *value, void *ppm, struct rtfit_error *error)
{
    if (!yaml_read_percent(value, ppm, error))
        return false;
    if (*(uint64_t *)ppm > 0 && !strchr(value->text, '%'))
        return FAIL_IN(value, error, "'%s' has no unit; write a percentage, like 97%%",
                       value->text);
    return *(uint64_t *)ppm <= WHOLE_PPM || FAIL_IN(value, error, "it can be 100%% at most");
}

static bool read_saturation(const struct yaml_value *value, void *ppm, struct rtfit_error *error)
{
    return read_share(value, ppm, error) && check_positive(value, ppm, error);
}

static bool read_ratio(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    uint64_t *ppm = field;
    const char *text;

    if (!yaml_read_text(value, &text, error))
        return false;
    if (!parse_percent(text, ppm, error) || *ppm > 100 * WHOLE_PPM)
        return FAIL_IN(value, error, "'%s' is not a ratio; write it like 0.5", text);
    if (!strchr(text, '%'))
        *ppm *= 100;
    return true;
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

static bool read_enforcer(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    struct board *board = field;

    board->enforcer_line = value->line;
    return read_name(value, board->enforcer, error);
}

static bool read_fill_rates(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    uint64_t *rates = field;
    bool ok = read_rate(value, &rates[READS], error);

    rates[WRITES] = rates[READS];
    return ok;
}

/* The keys of a struct dram_model that is `at` bytes into the target. */
#define DRAM_FIELDS(at)                                                                        \
    {"fills_dram_at", read_fill_rates, (at) + offsetof(struct dram_model, fills_bytes_per_s)}, \
        {"writes_fill_dram_at", read_rate,                                                     \
         (at) + offsetof(struct dram_model, fills_bytes_per_s[WRITES])},                       \
        {"base_utilization", read_share, (at) + offsetof(struct dram_model, base_ppm)},        \
    {                                                                                          \
        "writes_per_read", read_ratio, (at) + offsetof(struct dram_model, writes_per_read_ppm) \
    }

static bool read_cpu(const struct yaml_value *value, void *model, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {DRAM_FIELDS(0), {0}};

    return yaml_read_fields(value, fields, model, error);
}

static bool read_qos(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"device", read_name, offsetof(struct board_qos, device)},
        {"clock", read_clock, offsetof(struct board_qos, clock_hz)},
        {"transfer", read_size, offsetof(struct board_qos, transfer_bytes)},
        {0},
    };
    struct board_accelerator *accelerator = field;

    accelerator->control = CONTROL_QOS;
    return yaml_read_fields(value, fields, &accelerator->qos, error);
}

static bool read_gate(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"cuda", "opencl", NULL};
    size_t index;

    if (!yaml_read_choice(value, names, &index, error))
        return false;
    *(enum board_control *)field = index == 0 ? CONTROL_CUDA_GATE : CONTROL_OPENCL_GATE;
    return true;
}

static bool read_accelerator(const struct yaml_value *value, struct board *board,
                             struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        DRAM_FIELDS(offsetof(struct board_accelerator, dram)),
        {"qos", read_qos},
        {"gate", read_gate, offsetof(struct board_accelerator, control)},
        {0},
    };
    struct board_accelerator *accelerator;

    if (!board_add_accelerator(board, value->key, &accelerator, error)) {
        yaml_place(value, error);
        return false;
    }
    accelerator->line = value->line;
    if (yaml_find(value, "qos") && yaml_find(value, "gate"))
        return FAIL_IN(value, error, "it has both 'qos' and 'gate'; keep the one that limits it");
    if (!yaml_read_fields(value, fields, accelerator, error))
        return false;
    if (accelerator->control == CONTROL_QOS && accelerator->dram.fills_bytes_per_s[READS] > 0 &&
        (accelerator->qos.clock_hz == 0 || accelerator->qos.transfer_bytes == 0))
        return FAIL_IN(value, error,
                       "its QoS regulator's clock and the size of a transfer are needed, like "
                       "'qos: {clock: 500MHz, transfer: 128B}'");
    return true;
}

static bool check_map(const struct yaml_value *value, const char *example,
                      struct rtfit_error *error)
{
    return value->kind == YAML_MAP ||
           FAIL_IN(value, error, "expected keys with values, such as '%s'", example);
}

static bool read_accelerators(const struct yaml_value *value, void *board,
                              struct rtfit_error *error)
{
    bool ok = check_map(value, "gpu0: {fills_dram_at: 2GiB/s}", error);

    for (size_t i = 0; ok && i < value->children.count; i++)
        ok = read_accelerator(&value->children.items[i], board, error);
    return ok;
}

/* Stores the key as recordings spell it. One that none has would never refuse anything. */
static bool read_fact_key(const struct yaml_value *value, char *key, struct rtfit_error *error)
{
    static const char *const keys[] = {"architecture", "kernel",     "board",        "cpu_id",
                                       "cpu_model",    "power_mode", "cpu_governor", "cpu_khz",
                                       "cpu_min_khz",  "cpu_max_khz"};

    if (text_starts_with(value->key, "device_hz:"))
        return copy_text(value, value->key, key, BOARD_TEXT_SIZE, error);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (yaml_same_word(keys[i], value->key))
            return copy_text(value, keys[i], key, BOARD_TEXT_SIZE, error);
    }
    error_set(error, 0, "there is no such key; the keys here are ");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        error_append(error, "%s, ", keys[i]);
    error_append(error, "device_hz:NAME");
    yaml_place(value, error);
    return false;
}

static bool read_fact(const struct yaml_value *value, struct board *board,
                      struct rtfit_error *error)
{
    bool several = value->kind == YAML_LIST && value->children.count > 0;

    for (size_t i = 0; i < (several ? value->children.count : 1); i++) {
        if (board->machine_count == MAX_MACHINE_FACTS)
            return FAIL_IN(value, error, "a machine can have %d values at most", MAX_MACHINE_FACTS);
        struct machine_fact *fact = &board->machine[board->machine_count++];

        fact->line = value->line;
        if (!read_fact_key(value, fact->key, error) ||
            !read_long_text(several ? &value->children.items[i] : value, fact->value, error))
            return false;
    }
    return true;
}

static bool read_machine(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    struct board *board = field;
    bool ok = check_map(value, "cpu_max_khz: 1000000", error);

    board->machine_count = 0;
    for (size_t i = 0; ok && i < value->children.count; i++)
        ok = read_fact(&value->children.items[i], board, error);
    return ok;
}

static bool read_method(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    size_t index;

    if (!yaml_read_choice(value, calibration_method_names, &index, error))
        return false;
    *(enum calibration_method *)field = (enum calibration_method)index;
    return true;
}

static bool read_evidence(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    const char *const names[] = {evidence_name(EVIDENCE_MEASURED), evidence_name(EVIDENCE_MODELLED),
                                 evidence_name(EVIDENCE_PROXY), NULL};
    size_t index;

    if (!yaml_read_choice(value, names, &index, error))
        return false;
    *(enum evidence *)field = (enum evidence)index;
    return true;
}

static bool read_calibration(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"method", read_method, offsetof(struct calibration, method), true},
        {"evidence", read_evidence, offsetof(struct calibration, evidence), true},
        {"fit_error", read_share, offsetof(struct calibration, fit_error_ppm)},
        {"saturated", yaml_read_flag, offsetof(struct calibration, saturated)},
        {"highest_load", read_rate, offsetof(struct calibration, highest_bytes_per_s)},
        {"quick", yaml_read_flag, offsetof(struct calibration, quick)},
        {"disturbed", yaml_read_flag, offsetof(struct calibration, disturbed)},
        {0},
    };
    struct calibration *calibration = field;

    *calibration = (struct calibration){.line = value->line};
    return yaml_read_fields(value, fields, calibration, error);
}

/* read_map has dealt with it, before the keys that override it. */
static bool skip_base(const struct yaml_value *value, void *board, struct rtfit_error *error)
{
    (void)value;
    (void)board;
    (void)error;
    return true;
}

static void move_to(const struct yaml_value *value, struct board *board)
{
    text_copy(board->file, sizeof(board->file), value->file);
    board->line = board->enforcer_line = board->calibration.line = value->line;
    for (size_t i = 0; i < board->accelerator_count; i++)
        board->accelerators[i].line = value->line;
    for (size_t i = 0; i < board->machine_count; i++)
        board->machine[i].line = value->line;
}

static bool read_named(const struct yaml_value *value, size_t depth, struct board *board,
                       struct rtfit_error *error);

static bool read_map(const struct yaml_value *value, size_t depth, struct board *board,
                     struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"format", read_format},
        {"name", read_long_text, IN_BOARD(name)},
        {"based_on", skip_base},
        {"chip", read_name, IN_BOARD(chip)},
        {"cpus", read_cpu_count, IN_BOARD(cpu_count)},
        {"line", read_size, IN_BOARD(line_bytes)},
        {"saturation", read_saturation, IN_BOARD(saturation_ppm)},
        {"partitioned_cache", yaml_read_flag, IN_BOARD(partitioned_cache)},
        {"contention_latency", yaml_read_duration, IN_BOARD(contention_latency_ns)},
        {"regulator", read_regulator},
        {"enforcer", read_enforcer},
        {"cpu", read_cpu, IN_BOARD(cpu)},
        {"accelerators", read_accelerators},
        {"machine", read_machine},
        {"calibration", read_calibration, IN_BOARD(calibration)},
        {0},
    };
    const struct yaml_value *format = yaml_find(value, "format");
    const struct yaml_value *base = yaml_find(value, "based_on");

    /* First, since a newer format has keys that this one lacks. */
    if (format && !read_format(format, board, error))
        return false;
    *board = (struct board){.cpu.writes_per_read_ppm = WHOLE_PPM};
    if (base && !read_named(base, depth + 1, board, error))
        return false;
    move_to(base ? base : value, board);
    board->line = value->line;
    return yaml_read_fields(value, fields, board, error);
}

/* `named_in` is the value that has the name, or NULL. */
static bool load(const char *name, const char *path, const struct yaml_value *named_in,
                 size_t depth, struct board *board, struct rtfit_error *error)
{
    struct yaml_value root;

    if (!yaml_load_named("boards/", "board", name, path, &root, error)) {
        if (named_in && error->system_error == ENOENT)
            yaml_place(named_in, error);
        return false;
    }
    bool shipped = root.file != path;
    bool ok = read_map(&root, depth, board, error);

    yaml_release(&root);
    if (ok && shipped && named_in)
        move_to(named_in, board);
    return ok;
}

static bool read_named(const struct yaml_value *value, size_t depth, struct board *board,
                       struct rtfit_error *error)
{
    const char *slash = strrchr(value->file, '/');
    char path[BOARD_PATH_SIZE];
    const char *name;

    if (!yaml_read_text(value, &name, error))
        return false;
    if (depth > MAX_BASES)
        return FAIL_IN(value, error, "boards are based on each other in a circle, or over %d deep",
                       MAX_BASES);
    int folder = slash && *name != '/' ? (int)(slash + 1 - value->file) : 0;

    if (snprintf(path, sizeof(path), "%.*s%s", folder, value->file, name) >= (int)sizeof(path))
        return FAIL_IN(value, error, "the path is too long");
    return load(name, path, value, depth, board, error);
}

bool board_read(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return value->kind == YAML_TEXT ? read_named(value, 0, field, error)
                                    : read_map(value, 0, field, error);
}

bool board_load(const char *name_or_path, struct board *board, struct rtfit_error *error)
{
    return load(name_or_path, name_or_path, NULL, 0, board, error);
}
