/*
 * The result of `gpu list`. It is printed an image at a time, so that a large library is never in
 * memory as a whole.
 */
#ifndef REPORT_GPU_LIST_H
#define REPORT_GPU_LIST_H

#include <stdio.h>

#include "gpu/binary/inventory.h"

struct gpu_list_format {
    /* `damage` says why the image could not be read, or is NULL. */
    bool (*print)(const struct inventory *inventory, const char *damage, bool first, FILE *out,
                  struct rtfit_error *error);
    /* After the last image, of which there was at least one. */
    void (*end)(FILE *out);
};

extern const struct gpu_list_format gpu_list_text;
extern const struct gpu_list_format gpu_list_json;

#endif
