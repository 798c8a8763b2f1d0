/* ARM's QoS-301 and QoS-400, by their registers. Bits that are not the rate regulators' are kept.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "target/apply/registers.h"
#include "target/enforcer/qos_map.h"

#define DEVICE "/dev/mem"
#define COMPATIBLE "/sys/firmware/devicetree/base/compatible"
#define CONTROL 0x0c
/* One bucket for both channels, which would stand in for their own. */
#define COMBINED_RATE 0x4u

enum field_name {
    PEAK,
    BURST,
    RATE,
    FIELDS
};

static const struct field {
    /* From the channel's first register. */
    uint64_t offset;
    unsigned shift;
    uint32_t most;
} fields[FIELDS] = {{0, 24, 0xff}, {4, 0, 0xffff}, {8, 20, 0xfff}};

static const uint64_t channel_offsets[CHANNELS] = {[READS] = 0x24, [WRITES] = 0x18};
static const uint32_t enable_bits[CHANNELS] = {[READS] = 0x2, [WRITES] = 0x1};

static bool probe(const char *root, struct rtfit_error *error)
{
    if (access(path_of("%s" COMPATIBLE, root).text, F_OK) != 0)
        return FAIL(error, "this machine has no device tree, so it is no chip with ARM QoS");
    return access(path_of("%s" DEVICE, root).text, R_OK | W_OK) == 0 ||
           FAIL_ERRNO(error, "cannot use %s" DEVICE ", which needs root and CONFIG_DEVMEM", root);
}

/* On another chip the same addresses are something else, and even reading them may hang it. */
static bool check_chip(const char *root, const struct qos_port *port, struct rtfit_error *error)
{
    struct file_contents names;
    bool found = !*port->compatible;

    if (!probe(root, error) || !file_read(path_of("%s" COMPATIBLE, root).text, 4096, &names, error))
        return false;
    for (size_t at = 0; at < names.size; at += strlen(names.bytes + at) + 1)
        found |= strcmp(names.bytes + at, port->compatible) == 0;
    if (!found)
        error_set(error, 0,
                  "the plan's registers are those of a %s, and this machine is a %s; "
                  "correct 'chip' in the board",
                  port->compatible, names.bytes);
    free(names.bytes);
    return found;
}

static bool read_channel(const char *device, uint64_t address, enum channel channel,
                         uint64_t *packed, struct rtfit_error *error)
{
    uint32_t values[FIELDS];
    uint32_t control;

    if (!register_read(device, address + CONTROL, &control, error))
        return false;
    for (enum field_name name = PEAK; name < FIELDS; name++) {
        if (!register_read(device, address + channel_offsets[channel] + fields[name].offset,
                           &values[name], error))
            return false;
        values[name] = values[name] >> fields[name].shift & fields[name].most;
    }
    bool on = (control & (enable_bits[channel] | COMBINED_RATE)) == enable_bits[channel];

    *packed =
        on ? qos_pack(&(struct plan_qos_channel){values[RATE], values[BURST], values[PEAK]}) : 0;
    return true;
}

/* A dry run does not so much as read a register. */
static bool set_bits(struct preparation *work, const struct qos_port *port, uint64_t offset,
                     uint32_t mask, uint32_t value, struct rtfit_error *error)
{
    struct path device = path_of("%s" DEVICE, work->request->root);
    struct word address = port->address == NOT_RECORDED
                              ? word_of("%s+0x%" PRIx64, port->device, offset)
                              : word_of("0x%" PRIx64, port->address + offset);
    struct word bits = word_of("0x%08" PRIx32, mask);
    bool dry_run = work->request->dry_run;
    uint32_t earlier = 0;

    return (dry_run || register_read(device.text, port->address + offset, &earlier, error)) &&
           add_step(work,
                    WORDS("register", device.text, address.text, bits.text,
                          word_of("0x%08" PRIx32, value).text),
                    WORDS("register", device.text, address.text, bits.text,
                          dry_run ? "EARLIER" : word_of("0x%08" PRIx32, earlier & mask).text),
                    error);
}

static bool set_channel(struct preparation *work, const struct plan_accelerator *accelerator,
                        const struct qos_port *port, enum channel channel,
                        struct rtfit_error *error)
{
    const struct plan_qos_channel *setting = &accelerator->qos.channels[channel];
    const uint64_t values[FIELDS] = {setting->peak, setting->burst, setting->rate};
    struct enforced_limit limit = qos_limit(work, accelerator, channel);

    limit.place = path_of("%s" DEVICE, work->request->root);
    limit.index = port->address;
    bool ok = work->request->dry_run ||
              read_channel(limit.place.text, port->address, channel, &limit.earlier, error);

    for (enum field_name name = PEAK; ok && name < FIELDS; name++) {
        const struct field *field = &fields[name];

        ok = set_bits(work, port, channel_offsets[channel] + field->offset,
                      field->most << field->shift, (uint32_t)values[name] << field->shift, error);
    }
    return ok && add_limit(work, &limit, error);
}

static bool check_reachable(const struct preparation *work,
                            const struct plan_accelerator *accelerator, const struct qos_port *port,
                            struct rtfit_error *error)
{
    const struct plan *plan = work->plan;

    if (port->address == NOT_RECORDED)
        return FAIL(error,
                    "%s:%zu: nothing says where the registers of %s are; give 'chip' in the "
                    "board, and plan again",
                    plan->file, accelerator->line, accelerator->name);
    if (port->secure)
        return FAIL(error,
                    "%s:%zu: only secure firmware may write the QoS registers of %s; go "
                    "through it with --enforcer jailhouse",
                    plan->file, accelerator->line, accelerator->qos.map);
    return check_chip(work->request->root, port, error);
}

static bool limit_qos(struct preparation *work, const struct plan_accelerator *accelerator,
                      struct rtfit_error *error)
{
    uint32_t both = enable_bits[READS] | enable_bits[WRITES];
    struct qos_port port;

    return qos_find_port(work, accelerator, &port, error) &&
           (check_reachable(work, accelerator, &port, error) || tolerate(work, error)) &&
           set_channel(work, accelerator, &port, READS, error) &&
           set_channel(work, accelerator, &port, WRITES, error) &&
           set_bits(work, &port, CONTROL, both | COMBINED_RATE, both, error);
}

static bool read_back(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error)
{
    enum channel channel = strcmp(limit->traffic, "writes") == 0 ? WRITES : READS;

    if (!read_channel(limit->place.text, limit->index, channel, &found->setting, error))
        return false;
    text_copy(found->text, sizeof(found->text), qos_describe(found->setting).text);
    return true;
}

const struct enforcer qos_enforcer = {
    .name = "qos",
    .automatic = true,
    .probe = probe,
    .limit_qos = limit_qos,
    .read_back = read_back,
};
