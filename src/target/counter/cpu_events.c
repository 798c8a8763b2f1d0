#include "target/counter/cpu_events.h"

#include "base/shipped.h"
#include "base/text.h"
#include "base/yaml.h"

#define TABLE "cpu-events.yaml"

struct core {
    const char *name;
    const struct yaml_value *ids;
    const char *reads;
    const char *writes;
    const char *caveat;
    uint64_t event_bytes;
};

static const struct yaml_field core_fields[] = {
    {"name", yaml_read_text, offsetof(struct core, name), true},
    {"ids", yaml_read_list, offsetof(struct core, ids), true},
    {"reads", yaml_read_text, offsetof(struct core, reads), true},
    {"writes", yaml_read_text, offsetof(struct core, writes)},
    {"caveat", yaml_read_text, offsetof(struct core, caveat)},
    {"event_size", yaml_read_bytes, offsetof(struct core, event_bytes)},
    {0},
};

static bool has_id(const struct core *core, const char *id)
{
    for (size_t i = 0; i < core->ids->children.count; i++) {
        const char *prefix = core->ids->children.items[i].text;

        if (prefix && text_starts_with(id, prefix))
            return true;
    }
    return false;
}

static bool find_in(const struct yaml_value *cores, const char *id, struct cpu_events *events,
                    struct rtfit_error *error)
{
    for (size_t i = 0; cores && i < cores->children.count; i++) {
        struct core core = {.writes = "", .caveat = ""};

        if (!yaml_read_fields(&cores->children.items[i], core_fields, &core, error))
            return false;
        if (!has_id(&core, id))
            continue;
        text_copy(events->name, sizeof(events->name), core.name);
        text_copy(events->reads, sizeof(events->reads), core.reads);
        text_copy(events->writes, sizeof(events->writes), core.writes);
        text_copy(events->caveat, sizeof(events->caveat), core.caveat);
        events->event_bytes = core.event_bytes;
        return true;
    }
    return FAIL(error, TABLE " has no entry for %s", id);
}

bool cpu_events_find(const char *id, struct cpu_events *events, struct rtfit_error *error)
{
    struct yaml_value table;

    if (!yaml_load(shipped_text(TABLE), TABLE, &table, error))
        return false;
    bool ok = find_in(yaml_find(&table, "cores"), id, events, error);

    yaml_release(&table);
    return ok;
}
