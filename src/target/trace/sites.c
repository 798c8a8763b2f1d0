#include "target/trace/sites.h"

#include <stdlib.h>

struct placed_object {
    uint64_t start;
    uint64_t bytes;
    uint64_t bias;
    size_t file;
};

bool sites_add_object(struct sites *sites, struct site_names *names,
                      const struct trace_message *message, struct rtfit_error *error)
{
    const struct trace_record *record = &message->record;
    struct placed_object object = {record->address, record->bytes, record->owner};

    return symbols_add_file(&names->symbols, message->payload, &object.file, error) &&
           ARRAY_PUSH(&sites->objects, object, error);
}

/* The newest wins, since an address can be used again after dlclose. */
static const struct placed_object *find_object(const struct sites *sites, uint64_t address)
{
    for (size_t i = sites->objects.count; i-- > 0;) {
        if (address - sites->objects.items[i].start < sites->objects.items[i].bytes)
            return &sites->objects.items[i];
    }
    return NULL;
}

/* Looking an address up in the debug information is slow, and stacks share most of theirs. */
static const char *name_frame(struct site_names *names, struct map_key place,
                              struct rtfit_error *error)
{
    size_t index = map_get(&names->frame_index, place);
    char *text = NULL;
    size_t size;

    if (index != MAP_ABSENT)
        return names->frames.items[index];
    FILE *out = open_memstream(&text, &size);

    if (out)
        symbols_print(&names->symbols, place.first, place.second, out);
    if (((out && fclose(out) == 0) || FAIL_NO_MEMORY(error)) &&
        ARRAY_PUSH(&names->frames, text, error))
        return map_put(&names->frame_index, place, names->frames.count - 1, error) ? text : NULL;
    free(text);
    return NULL;
}

static bool print_stack(const struct sites *sites, struct site_names *names,
                        const struct trace_message *message, FILE *out, struct rtfit_error *error)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= message->record.payload_bytes;
         at += sizeof(uint64_t)) {
        uint64_t address;

        memcpy(&address, message->payload + at, sizeof(address));
        const struct placed_object *object = find_object(sites, address - 1);
        const char *text =
            object
                ? name_frame(names, (struct map_key){object->file, address - object->bias}, error)
                : "(generated code)\n";

        if (!text)
            return false;
        fputs(text, out);
    }
    return true;
}

bool sites_add_stack(struct sites *sites, struct site_names *names,
                     const struct trace_message *message, struct recording *recording,
                     struct rtfit_error *error)
{
    char *text = NULL;
    size_t size = 0;
    uint64_t site = 0;

    if (sites_find(sites, message->record.stack))
        return true;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return FAIL_NO_MEMORY(error);
    bool ok = print_stack(sites, names, message, out, error);

    ok = (fclose(out) == 0 || FAIL_NO_MEMORY(error)) && ok;
    if (ok && size > 0) {
        text[size - 1] = '\0';
        ok = recording_add_site(recording, text, &site, error) &&
             map_put(&sites->ids, (struct map_key){message->record.stack}, site, error);
    }
    free(text);
    return ok;
}

uint64_t sites_find(const struct sites *sites, uint64_t stack)
{
    size_t site = stack ? map_get(&sites->ids, (struct map_key){stack}) : MAP_ABSENT;

    return site == MAP_ABSENT ? 0 : site;
}

void sites_free(struct sites *sites)
{
    free(sites->objects.items);
    free(sites->ids.entries);
    *sites = (struct sites){0};
}

void site_names_free(struct site_names *names)
{
    for (size_t i = 0; i < names->frames.count; i++)
        free(names->frames.items[i]);
    free(names->frames.items);
    free(names->frame_index.entries);
    symbols_free(&names->symbols);
}
