#include "target/ddr/source.h"

#include <sched.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/yaml.h"
#include "recording/traffic.h"

#define DEFAULT_RING_BYTES (UINT64_C(1) << 20)
#define MIN_RING_BYTES 4096
#define MAX_RING_BYTES (UINT64_C(1) << 30)

enum term {
    MASTER,
    ID,
    MASK,
    RING,
    SIZE,
    MEMORY,
    CPU,
    TERMS,
};

bool is_ddr_event(const char *event)
{
    return event && text_starts_with(event, DDR_EVENT_PREFIX);
}

static bool note_term(char *text, const char *values[TERMS], struct rtfit_error *error)
{
    static const char *const keys[TERMS] = {"master", "id",     "mask", "ring",
                                            "size",   "memory", "cpu"};
    const char *key = text_trim(strsep(&text, "="));

    for (enum term term = MASTER; term < TERMS; term++) {
        if (!yaml_same_word(key, keys[term]))
            continue;
        if (!text || !*text || values[term])
            return FAIL(error, "give '%s=' once, with a value", key);
        values[term] = text_trim(text);
        return true;
    }
    return FAIL(error, "'%s' is not one of master, id, mask, ring, size, memory, cpu", key);
}

static bool take_filter(const char *const values[TERMS], struct ddr_source *source,
                        struct rtfit_error *error)
{
    uint64_t id;
    uint64_t mask;

    if (!values[ID] && !values[MASK])
        return true;
    if (!values[ID] || !values[MASK] || values[MASTER])
        return FAIL(error, "give a master, or else both an id and a mask");
    return parse_address(values[ID], &id, error) && parse_address(values[MASK], &mask, error) &&
           ddr_filter(id, mask, &source->order.filter, error);
}

static bool take_place(const char *const values[TERMS], struct ddr_source *source,
                       struct rtfit_error *error)
{
    text_copy(source->memory, sizeof(source->memory), values[MEMORY] ? values[MEMORY] : "/dev/mem");
    if ((values[RING] && !parse_address(values[RING], &source->ring_address, error)) ||
        (values[SIZE] && !parse_bytes(values[SIZE], &source->ring_bytes, error)) ||
        (values[CPU] && !parse_count(values[CPU], &source->cpu, error)))
        return false;
    if (values[RING] && values[CPU])
        return FAIL(error, "'cpu' is for the Linux thread, and 'ring' for the bare-metal sampler; "
                           "give one");
    if (values[CPU] && source->cpu >= CPU_SETSIZE)
        return FAIL(error, "there is no CPU %s", values[CPU]);
    if (values[RING] && source->ring_address % MIN_RING_BYTES != 0)
        return FAIL(error, "a ring begins at a multiple of 0x%x", MIN_RING_BYTES);
    return (source->ring_bytes >= MIN_RING_BYTES && source->ring_bytes <= MAX_RING_BYTES) ||
           FAIL(error, "a ring's size is from 4KiB to 1GiB");
}

static bool parse(const char *event, struct ddr_source *source, struct rtfit_error *error)
{
    const char *values[TERMS] = {0};
    char copy[EVENT_NAME_SIZE];
    char *cells[TERMS + 2];

    if (strlen(event) >= sizeof(copy))
        return FAIL(error, "an event can have %zu characters at most", sizeof(copy) - 1);
    text_copy(copy, sizeof(copy), event + strlen(DDR_EVENT_PREFIX));
    size_t count = text_split_cells(copy, ',', cells, COUNT_OF(cells));

    for (size_t i = 1; i < count && i < COUNT_OF(cells); i++) {
        if (!note_term(cells[i], values, error))
            return false;
    }
    return ddr_map_load(cells[0], values[MASTER], source, error) &&
           take_filter(values, source, error) && take_place(values, source, error);
}

bool ddr_source_parse(const char *event, struct ddr_source *source, struct rtfit_error *error)
{
    *source = (struct ddr_source){
        .ring_address = NOT_RECORDED, .ring_bytes = DEFAULT_RING_BYTES, .cpu = NOT_RECORDED};
    return parse(event, source, error) || FAIL_AT(error, "%.80s", event);
}
