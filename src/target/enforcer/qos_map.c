#include "target/enforcer/qos_map.h"

#include <inttypes.h>
#include <string.h>

#include "base/shipped.h"
#include "base/text.h"

#define MAP_FORMAT_VERSION 1
#define RATE_CYCLES 4096

struct qos_map {
    uint64_t format;
    const char *compatible;
    uint64_t base;
    bool secure;
    const struct yaml_value *devices;
};

static bool read_devices(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    *(const struct yaml_value **)field = value;
    return value->kind == YAML_MAP || FAIL_IN(value, error, "give a map of names to offsets");
}

static bool find_in_map(const struct yaml_value *root, struct qos_port *port,
                        struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"format", yaml_read_count, offsetof(struct qos_map, format), true},
        {"compatible", yaml_read_text, offsetof(struct qos_map, compatible)},
        {"base", yaml_read_address, offsetof(struct qos_map, base), true},
        {"secure", yaml_read_flag, offsetof(struct qos_map, secure)},
        {"devices", read_devices, offsetof(struct qos_map, devices), true},
        {0},
    };
    struct qos_map map = {.compatible = ""};
    uint64_t offset;

    if (!yaml_read_fields(root, fields, &map, error))
        return false;
    if (map.format > MAP_FORMAT_VERSION)
        return FAIL(error, "%s has a newer format than this rtfit reads", root->file);
    port->secure = map.secure;
    text_copy(port->compatible, sizeof(port->compatible), map.compatible);
    if (port->address != NOT_RECORDED)
        return true;
    const struct yaml_value *device = yaml_find(map.devices, port->device);

    /* Jailhouse takes the name only as it is spelt. */
    if (device && strcmp(device->key, port->device) == 0) {
        if (!yaml_read_address(device, &offset, error))
            return false;
        port->address = map.base + offset;
        return true;
    }
    error_set(error, 0, "%s has no device '%s'; set qos.device in the board to one of", root->file,
              port->device);
    for (size_t i = 0; i < map.devices->children.count; i++)
        error_append(error, "%s %s", i > 0 ? "," : "", map.devices->children.items[i].key);
    return false;
}

/* A name is a shipped map's, and a path is relative to the system file. */
static bool find_in_named_map(const struct plan *plan, const char *name, struct qos_port *port,
                              struct rtfit_error *error)
{
    const char *shipped = shipped_text(word_of("qos/%s.yaml", name).text);
    struct path path = path_of("%s/%s", plan->directory, name);
    struct yaml_value root;

    if (!shipped && !strpbrk(name, "./")) {
        error_set(error, 0,
                  "there is no map of QoS registers for the chip '%s'; give the path of "
                  "one, or one of:",
                  name);
        for (const struct shipped_file *file = shipped_files; file->name; file++) {
            if (text_starts_with(file->name, "qos/"))
                error_append(error, " %.*s", (int)strcspn(file->name + 4, "."), file->name + 4);
        }
        return false;
    }
    if (shipped ? !yaml_load(shipped, name, &root, error)
                : !yaml_load_file(*name == '/' ? name : path.text, &root, error))
        return false;
    bool ok = find_in_map(&root, port, error);

    yaml_release(&root);
    return ok;
}

static bool locate(const struct plan *plan, const struct plan_accelerator *accelerator,
                   struct qos_port *port, struct rtfit_error *error)
{
    const struct plan_qos *qos = &accelerator->qos;

    *port = (struct qos_port){qos->device ? qos->device : accelerator->name, qos->address};
    return !qos->map || find_in_named_map(plan, qos->map, port, error) ||
           FAIL_AT(error, "%s:%zu", plan->file, accelerator->line);
}

bool qos_find_port(const struct preparation *work, const struct plan_accelerator *accelerator,
                   struct qos_port *port, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;

    if (!locate(plan, accelerator, port, error))
        return false;
    for (const struct plan_accelerator *other = plan->accelerators.items; other < accelerator;
         other++) {
        struct qos_port taken;

        if (other->control != CONTROL_QOS)
            continue;
        if (!locate(plan, other, &taken, error))
            return false;
        if (strcmp(taken.device, port->device) == 0 ||
            (taken.address == port->address && port->address != NOT_RECORDED))
            return FAIL(error,
                        "%s:%zu: %s and %s are behind one regulator, which holds one "
                        "setting; make them one accelerator in the board",
                        plan->file, accelerator->line, other->name, accelerator->name);
    }
    return true;
}

uint64_t qos_pack(const struct plan_qos_channel *channel)
{
    return channel->rate << 32 | channel->burst << 16 | channel->peak;
}

struct word qos_describe(uint64_t packed)
{
    uint16_t peak = (uint16_t)packed;

    if (packed == 0)
        return word_of("off");
    return word_of("rate %" PRIu64 ", burst %u%s", packed >> 32, (uint16_t)(packed >> 16),
                   peak ? word_of(", peak %u", peak).text : "");
}

struct enforced_limit qos_limit(const struct preparation *work,
                                const struct plan_accelerator *accelerator, enum channel channel)
{
    const struct plan_qos *qos = &accelerator->qos;
    struct enforced_limit limit = limit_on(work, accelerator->name, channel);

    if (qos->clock_hz != NOT_RECORDED && qos->transfer_bytes != NOT_RECORDED)
        limit.bytes_per_s =
            scale_u64(qos->clock_hz, scale_u64(qos->channels[channel].rate, qos->transfer_bytes, 1),
                      RATE_CYCLES);
    limit.planned_bytes_per_s = limit.bytes_per_s;
    limit.setting = qos_pack(&qos->channels[channel]);
    text_copy(limit.setting_text, sizeof(limit.setting_text), qos_describe(limit.setting).text);
    return limit;
}
