/* Reads a map of a chip's DDR counters. */
#include <inttypes.h>

#include "base/text.h"
#include "base/yaml.h"
#include "target/ddr/source.h"

#define FORMAT_VERSION 1
#define IN_ORDER(member) offsetof(struct ring_order, member)

struct map {
    struct ddr_source *source;
    /* The one that is wanted, or NULL. */
    const char *master;
};

bool ddr_filter(uint64_t id, uint64_t mask, uint64_t *filter, struct rtfit_error *error)
{
    *filter = mask << 16 | id;
    if (id > UINT16_MAX || mask > UINT16_MAX)
        return FAIL(error, "an id and a mask have 16 bits each");
    return (id & ~mask) == 0 ||
           FAIL(error,
                "the id 0x%" PRIx64 " has bits outside the mask 0x%" PRIx64 ", whose set "
                "bits are those that are compared",
                id, mask);
}

static bool read_format(const struct yaml_value *value, void *map, struct rtfit_error *error)
{
    uint64_t version;

    (void)map;
    return yaml_read_count(value, &version, error) &&
           (version == FORMAT_VERSION ||
            FAIL_IN(value, error, "this rtfit reads format %d; use a newer one", FORMAT_VERSION));
}

static bool read_aligned(const struct yaml_value *value, void *address, struct rtfit_error *error)
{
    return yaml_read_address(value, address, error) &&
           (*(uint64_t *)address % sizeof(uint32_t) == 0 ||
            FAIL_IN(value, error, "a register is at a multiple of 4"));
}

static bool read_offset(const struct yaml_value *value, void *offset, struct rtfit_error *error)
{
    return read_aligned(value, offset, error) &&
           (*(uint64_t *)offset < DDR_CONTROLLER_BYTES ||
            FAIL_IN(value, error, "an offset is below 0x%x", DDR_CONTROLLER_BYTES));
}

static bool read_bits(const struct yaml_value *value, void *bits, struct rtfit_error *error)
{
    return yaml_read_address(value, bits, error) &&
           (*(uint64_t *)bits <= UINT32_MAX || FAIL_IN(value, error, "a register has 32 bits"));
}

static bool read_controllers(const struct yaml_value *value, void *map, struct rtfit_error *error)
{
    struct ring_order *order = &((struct map *)map)->source->order;
    bool ok = yaml_read_list(value, &value, error);

    order->controller_count = value->children.count;
    if (ok && (order->controller_count == 0 || order->controller_count > RING_MAX_CONTROLLERS))
        return FAIL_IN(value, error, "give 1 to %d addresses", RING_MAX_CONTROLLERS);
    for (size_t i = 0; ok && i < order->controller_count; i++)
        ok = read_aligned(&value->children.items[i], &order->controllers[i], error);
    return ok;
}

static bool read_registers(const struct yaml_value *value, void *map, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"control", read_offset, IN_ORDER(control_offset), true},
        {"filter", read_offset, IN_ORDER(filter_offset), true},
        {"cycles", read_offset, IN_ORDER(counter_offsets[RING_CYCLES]), true},
        {"busy_cycles", read_offset, IN_ORDER(counter_offsets[RING_BUSY_CYCLES]), true},
        {"read_bytes", read_offset, IN_ORDER(counter_offsets[RING_READ_BYTES]), true},
        {"written_bytes", read_offset, IN_ORDER(counter_offsets[RING_WRITTEN_BYTES]), true},
        {0},
    };

    return yaml_read_fields(value, fields, &((struct map *)map)->source->order, error);
}

static bool read_control(const struct yaml_value *value, void *map, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"reset", read_bits, IN_ORDER(reset), true},
        {"enable", read_bits, IN_ORDER(enable), true},
        {0},
    };

    return yaml_read_fields(value, fields, &((struct map *)map)->source->order, error);
}

static bool read_compatible(const struct yaml_value *value, void *map, struct rtfit_error *error)
{
    struct ddr_source *source = ((struct map *)map)->source;
    const char *text;

    if (!yaml_read_text(value, &text, error))
        return false;
    text_copy(source->compatible, sizeof(source->compatible), text);
    return true;
}

static bool read_wrap(const struct yaml_value *value, void *map, struct rtfit_error *error)
{
    return yaml_read_duration(value, &((struct map *)map)->source->wrap_ns, error);
}

static bool read_master(const struct yaml_value *value, uint64_t *filter, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"id", yaml_read_address, 0, true},
        {"mask", yaml_read_address, sizeof(uint64_t), true},
        {0},
    };
    uint64_t id_and_mask[2] = {0};

    if (!yaml_read_fields(value, fields, id_and_mask, error))
        return false;
    if (ddr_filter(id_and_mask[0], id_and_mask[1], filter, error))
        return true;
    yaml_place(value, error);
    return false;
}

static bool read_masters(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    struct map *map = field;

    if (value->kind != YAML_MAP)
        return FAIL_IN(value, error, "expected names, like 'cpu: {id: 0x2000, mask: 0xE007}'");
    for (size_t i = 0; i < value->children.count; i++) {
        uint64_t filter;

        if (!read_master(&value->children.items[i], &filter, error))
            return false;
        if (map->master && yaml_same_word(map->master, value->children.items[i].key))
            map->source->order.filter = filter;
    }
    return true;
}

static bool check_master(const struct yaml_value *root, const char *master,
                         struct rtfit_error *error)
{
    const struct yaml_value *masters = yaml_find(root, "masters");

    if (!master || (masters && yaml_find(masters, master)))
        return true;
    error_set(error, 0, "%s has no master '%s'; give its id= and mask=", root->file, master);
    for (size_t i = 0; masters && i < masters->children.count; i++)
        error_append(error, ", or master=%s", masters->children.items[i].key);
    return false;
}

bool ddr_map_load(const char *name_or_path, const char *master, struct ddr_source *source,
                  struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"format", read_format},
        {"compatible", read_compatible},
        {"controllers", read_controllers, 0, true},
        {"registers", read_registers, 0, true},
        {"control", read_control, 0, true},
        {"wraps_after", read_wrap, 0, true},
        {"masters", read_masters},
        {0},
    };
    struct map map = {source, master};
    struct yaml_value root;

    if (!yaml_load_named("ddr/", "map of DDR counters", name_or_path, name_or_path, &root, error))
        return false;
    bool ok = yaml_read_fields(&root, fields, &map, error) && check_master(&root, master, error);

    yaml_release(&root);
    return ok;
}
