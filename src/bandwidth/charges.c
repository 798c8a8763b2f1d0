#include "bandwidth/charges.h"

#include <stdlib.h>

/* The largest of those that are alike comes first. */
static int by_command(const void *left, const void *right)
{
    const struct charge *a = left;
    const struct charge *b = right;

    if (a->name_hash != b->name_hash)
        return a->name_hash < b->name_hash ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

bool charges_add_workload(struct charges *charges, const struct workload *workload,
                          struct rtfit_error *error)
{
    const struct commands *commands = &workload->every_command;
    size_t kept = 1;

    if (commands->count == 0)
        return FAIL(error, "a gate charges commands with their recorded traffic, and none was "
                           "recorded; record with --accelerator-event gpu or opencl");
    if (!ARRAY_RESERVE(charges, charges->count + commands->count, error))
        return false;
    for (const struct accelerator_command *command = commands->items;
         command < commands->items + commands->count; command++)
        charges->items[charges->count++] =
            (struct charge){command->name_hash, command->size, command_bytes(command)};
    qsort(charges->items, charges->count, sizeof(*charges->items), by_command);
    for (size_t i = 1; i < charges->count; i++) {
        const struct charge *last = &charges->items[kept - 1];

        if (charges->items[i].name_hash != last->name_hash || charges->items[i].size != last->size)
            charges->items[kept++] = charges->items[i];
    }
    charges->count = kept;
    return true;
}
