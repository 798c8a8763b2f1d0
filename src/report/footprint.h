/* The result of `footprint`, in each of its forms. */
#ifndef REPORT_FOOTPRINT_H
#define REPORT_FOOTPRINT_H

#include <stdio.h>

#include "base/units.h"
#include "memory/footprint.h"
#include "report/json.h"

/* With `calls`, the state after each call is printed too. */
bool footprint_print_text(const struct footprint *footprint, bool calls, FILE *out,
                          struct rtfit_error *error);
bool footprint_print_json(const struct footprint *footprint, bool calls, FILE *out,
                          struct rtfit_error *error);
/* Writes the offsets of all buffers in their arenas as a C header. */
bool footprint_save_arena_header(const struct footprint *footprint, const char *path,
                                 struct rtfit_error *error);

/* The part of the text that explains one run. */
bool footprint_print_details(const struct footprint *footprint, FILE *out,
                             struct rtfit_error *error);

/* The object that footprint_print_json prints, without the calls. */
json_t *json_footprint(const struct footprint *footprint);
/* One sentence, and a line end. */
void print_limit_verdict(const struct estimate *estimate, uint64_t limit_bytes, FILE *out);
/* "up to 1 MiB", by model_class_of's index. */
struct formatted format_size_class(const struct allocator_model *model, size_t index);

/* As the text and the JSON name a call. */
const char *step_action_name(enum step_action action);

#endif
