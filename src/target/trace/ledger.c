#include "target/trace/ledger.h"

struct ledger_entry {
    uint64_t address;
    uint64_t bytes;
    uint64_t owner;
    uint64_t ticket;
    uint32_t references;
    uint16_t device;
    uint8_t api;
    uint8_t kind;
};

struct ledger_mapping {
    uint64_t address;
    uint64_t handle;
};

/* A record on its way into the recording. */
struct posting {
    struct ledger *ledger;
    const struct trace_record *record;
    const struct allocation_event *when;
    struct recording *recording;
    struct rtfit_error *error;
};

static struct ledger_entry *find(const struct ledger *ledger, uint64_t api, uint64_t address)
{
    size_t index = map_get(&ledger->index, (struct map_key){api, address});

    return index == MAP_ABSENT ? NULL : &ledger->entries.items[index];
}

bool ledger_has(const struct ledger *ledger, enum allocation_api api, uint64_t address)
{
    return find(ledger, api, address) != NULL;
}

static struct ledger_entry entry_of(const struct trace_record *record)
{
    return (struct ledger_entry){record->address, record->bytes, record->owner, record->began, 1,
                                 record->device,  record->api,   record->kind};
}

static bool write_event(const struct posting *posting, enum allocation_action action,
                        struct ledger_entry entry)
{
    struct allocation_event event = *posting->when;

    event.action = action;
    event.api = entry.api;
    event.kind = entry.kind ? entry.kind : MEMORY_DEVICE;
    event.device = entry.device;
    event.stream = posting->record->stream;
    event.address = entry.address;
    event.bytes = entry.bytes;
    event.observed_reserved_bytes =
        action == ALLOCATION_MADE ? posting->record->observed_bytes : NOT_RECORDED;
    posting->ledger->has_events = true;
    return recording_add_allocation(posting->recording, &event, posting->error);
}

/* The last entry takes its place. */
static bool remove_entry(const struct posting *posting, struct ledger_entry *entry)
{
    struct ledger *ledger = posting->ledger;
    struct map_key key = {entry->api, entry->address};
    size_t index = map_take(&ledger->index, key);

    if (!write_event(posting, ALLOCATION_FREED, *entry) ||
        !backing_map_remove(&ledger->backing, key, posting->error))
        return false;
    *entry = ledger->entries.items[--ledger->entries.count];
    return index == ledger->entries.count ||
           map_put(&ledger->index, (struct map_key){entry->api, entry->address}, index,
                   posting->error);
}

static bool release(const struct posting *posting, struct ledger_entry *entry)
{
    return !entry || --entry->references > 0 || remove_entry(posting, entry);
}

static bool make(const struct posting *posting)
{
    struct ledger *ledger = posting->ledger;
    const struct trace_record *record = posting->record;
    size_t earlier = map_get(&ledger->index, (struct map_key){record->api, record->address});

    if (earlier != MAP_ABSENT) {
        ledger->overtaken_frees++;
        if (!remove_entry(posting, &ledger->entries.items[earlier]))
            return false;
    }
    return write_event(posting, ALLOCATION_MADE, entry_of(record)) &&
           ARRAY_PUSH(&ledger->entries, entry_of(record), posting->error) &&
           map_put(&ledger->index, (struct map_key){record->api, record->address},
                   ledger->entries.count - 1, posting->error) &&
           backing_map_apply(&ledger->backing, record, posting->error);
}

static bool free_address(const struct posting *posting)
{
    struct ledger *ledger = posting->ledger;
    const struct trace_record *record = posting->record;
    struct ledger_entry *entry = find(ledger, record->api, record->address);

    if (entry && entry->ticket < record->began)
        return release(posting, entry);
    if (ledger->overtaken_frees > 0) {
        ledger->overtaken_frees--;
        return true;
    }
    if (entry || (record->flags & TRACE_MAY_BE_UNKNOWN))
        return true;
    return write_event(posting, ALLOCATION_FREED, entry_of(record));
}

static bool end_owner(const struct posting *posting)
{
    struct ledger *ledger = posting->ledger;
    const struct trace_record *record = posting->record;

    for (size_t i = ledger->entries.count; i-- > 0;) {
        struct ledger_entry *entry = &ledger->entries.items[i];

        if (entry->api == record->api && entry->owner == record->owner &&
            entry->ticket < record->began && !remove_entry(posting, entry))
            return false;
    }
    return true;
}

static bool retain(const struct posting *posting, uint64_t address)
{
    struct ledger_entry *entry = find(posting->ledger, posting->record->api, address);

    if (entry)
        entry->references++;
    return true;
}

static bool unmap(const struct posting *posting)
{
    struct ledger *ledger = posting->ledger;
    const struct trace_record *record = posting->record;

    for (size_t i = ledger->mappings.count; i-- > 0;) {
        struct ledger_mapping mapping = ledger->mappings.items[i];

        if (mapping.address - record->address >= record->bytes)
            continue;
        ledger->mappings.items[i] = ledger->mappings.items[--ledger->mappings.count];
        if (!release(posting, find(ledger, record->api, mapping.handle)))
            return false;
    }
    return true;
}

bool ledger_apply(struct ledger *ledger, const struct trace_record *record,
                  const struct allocation_event *when, struct recording *recording,
                  struct rtfit_error *error)
{
    const struct posting posting = {ledger, record, when, recording, error};
    const struct ledger_mapping mapping = {record->address, record->owner};

    switch (record->type) {
    case TRACE_MADE:
        return make(&posting);
    case TRACE_REFUSED:
        return write_event(&posting, ALLOCATION_REFUSED, entry_of(record));
    case TRACE_FREED:
        return free_address(&posting);
    case TRACE_TRIMMED:
        return write_event(&posting, ALLOCATION_TRIMMED, entry_of(record));
    case TRACE_OWNER_ENDED:
        return end_owner(&posting);
    case TRACE_RETAINED:
        return retain(&posting, record->address);
    case TRACE_MAPPED:
        return retain(&posting, record->owner) && ARRAY_PUSH(&ledger->mappings, mapping, error);
    case TRACE_UNMAPPED:
        return unmap(&posting);
    default:
        return backing_map_apply(&ledger->backing, record, error);
    }
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->entries.items);
    free(ledger->index.entries);
    free(ledger->mappings.items);
    backing_map_free(&ledger->backing);
    *ledger = (struct ledger){0};
}
