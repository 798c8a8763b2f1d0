#include "memory/caveats.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OF_A_KIND 100

static bool has_room_for(const struct caveats *caveats, const struct caveat *caveat)
{
    size_t of_its_kind = 0;

    for (size_t i = 0; i < caveats->list.count; i++) {
        const struct caveat *kept = &caveats->list.items[i];

        if (kept->kind == caveat->kind && strcmp(kept->text, caveat->text) == 0)
            return false;
        of_its_kind += kept->kind == caveat->kind;
    }
    return of_its_kind < MAX_OF_A_KIND;
}

bool caveats_add(struct caveats *caveats, enum caveat_kind kind, struct rtfit_error *error,
                 const char *format, ...)
{
    struct caveat caveat = {kind};
    va_list arguments;

    caveats->any_missing |= kind == CAVEAT_MISSING;
    va_start(arguments, format);
    int length = vasprintf(&caveat.text, format, arguments);

    va_end(arguments);
    if (length < 0)
        return FAIL_NO_MEMORY(error);
    bool wanted = has_room_for(caveats, &caveat);

    if (wanted && ARRAY_PUSH(&caveats->list, caveat, error))
        return true;
    free(caveat.text);
    return !wanted;
}

void caveats_release(struct caveats *caveats)
{
    for (size_t i = 0; i < caveats->list.count; i++)
        free(caveats->list.items[i].text);
    free(caveats->list.items);
    *caveats = (struct caveats){0};
}
