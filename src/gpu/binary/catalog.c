#include "gpu/binary/catalog.h"

#include <stdlib.h>
#include <string.h>

/* Points `text` at a copy that the catalog owns: `previous`, where that says the same. */
static bool keep_text(struct catalog *catalog, const char **text, const char *previous,
                      struct rtfit_error *error)
{
    if (!*text)
        return true;
    if (previous && strcmp(*text, previous) == 0) {
        *text = previous;
        return true;
    }
    if (!ARRAY_RESERVE(&catalog->texts, catalog->texts.count + 1, error))
        return false;
    char *copy = strdup(*text);

    if (!copy)
        return FAIL_NO_MEMORY(error);
    catalog->texts.items[catalog->texts.count++] = copy;
    *text = copy;
    return true;
}

bool catalog_add(struct catalog *catalog, const struct region *region, struct rtfit_gpu_image image,
                 struct rtfit_error *error)
{
    struct rtfit_gpu_image previous = {0};

    if (catalog->images.count > 0)
        previous = catalog->images.items[catalog->images.count - 1];
    image.index = catalog->images.count;
    image.module = catalog->module_count;
    image.member = region->member;
    image.section = region->section;
    return keep_text(catalog, &image.arch, previous.arch, error) &&
           keep_text(catalog, &image.member, previous.member, error) &&
           keep_text(catalog, &image.section, previous.section, error) &&
           keep_text(catalog, &image.source, previous.source, error) &&
           ARRAY_PUSH(&catalog->images, image, error);
}

void catalog_end_module(struct catalog *catalog)
{
    catalog->module_count++;
}

void catalog_release(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->texts.count; i++)
        free(catalog->texts.items[i]);
    free(catalog->texts.items);
    free(catalog->images.items);
    input_close(&catalog->input);
}
