#include "gpu/binary/scan.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "gpu/binary/bare.h"
#include "gpu/binary/fatbin.h"

enum {
    WINDOW_BYTES = 64 * 1024,
    /* Read beyond each window, so that a header that starts inside it is seen whole. */
    OVERLAP_BYTES = 64,
    MAGIC_BYTES = 4,
};

struct format {
    const char *magic;
    /* Four bytes turn up by chance, and in any program that itself reads GPU code. */
    bool (*is_plausible)(const uint8_t *bytes, size_t size);
    bool (*read)(struct catalog *catalog, const struct region *region, uint64_t *offset,
                 struct rtfit_error *error);
};

static const struct format formats[] = {
    {FATBIN_MAGIC, fatbin_is_plausible, fatbin_read},
    {ELFMAG, bare_cubin_is_plausible, bare_cubin_read},
};

/* Where the format first starts in the window, if before `limit`; else `limit`. */
static size_t find(const struct format *format, const uint8_t *window, size_t size, size_t limit)
{
    for (size_t at = 0; at < limit; at++) {
        const uint8_t *found = memchr(window + at, format->magic[0], limit - at);

        if (!found)
            break;
        at = (size_t)(found - window);
        if (size - at >= MAGIC_BYTES && memcmp(found, format->magic, MAGIC_BYTES) == 0 &&
            format->is_plausible(found, size - at))
            return at;
    }
    return limit;
}

/* Moves `offset` past the first thing in the window that starts there, or past the window. */
static bool scan_window(struct catalog *catalog, const struct region *region, uint8_t *window,
                        uint64_t *offset, struct rtfit_error *error)
{
    size_t size = min_u64(WINDOW_BYTES + OVERLAP_BYTES, region->end - *offset);
    size_t nearest = min_u64(WINDOW_BYTES, size);
    const struct format *first = NULL;

    if (!input_read(&catalog->input, *offset, window, size, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t at = find(&formats[i], window, size, nearest);

        if (at < nearest) {
            nearest = at;
            first = &formats[i];
        }
    }
    *offset += nearest;
    return !first || first->read(catalog, region, offset, error);
}

bool scan_region(struct catalog *catalog, const struct region *region, struct rtfit_error *error)
{
    if (region->start >= region->end)
        return true;
    uint8_t *window = malloc(min_u64(WINDOW_BYTES + OVERLAP_BYTES, region->end - region->start));
    bool ok = true;

    if (!window)
        return FAIL_NO_MEMORY(error);
    for (uint64_t offset = region->start; ok && offset < region->end;)
        ok = scan_window(catalog, region, window, &offset, error);
    free(window);
    return ok;
}
