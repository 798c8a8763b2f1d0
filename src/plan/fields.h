/* Readers of the values that the system file and the plan file share. Texts live in the tree. */
#ifndef PLAN_FIELDS_H
#define PLAN_FIELDS_H

#include "plan/plan.h"

yaml_reader read_elsewhere;          /* nothing: for a key that another step reads */
yaml_reader read_positive_duration;  /* uint64_t nanoseconds */
yaml_reader read_positive_bytes;     /* uint64_t */
yaml_reader read_positive_bandwidth; /* uint64_t bytes a second */
yaml_reader read_positive_count;     /* uint64_t */
yaml_reader read_cpu_number;         /* uint64_t */
yaml_reader read_cpu_numbers;        /* struct cpu_numbers, from one number or a list */
yaml_reader read_texts;              /* struct texts, from one text or a list; NULL follows them */
yaml_reader read_basis;              /* enum basis */
yaml_reader read_settings;           /* struct plan_settings, from a map */
yaml_reader read_enforcer;           /* struct plan_enforcer */

/* Gives each item of a list to `read_item`, with `target`. */
bool read_each(const struct yaml_value *value, yaml_reader *read_item, void *target,
               struct rtfit_error *error);
/* The items of a list, and how many. Anything else stands for a list of itself. */
size_t items_of(const struct yaml_value *value, const struct yaml_value **items);
/* Into an enum whose values, from 0, have those names. */
bool read_enum(const struct yaml_value *value, const char *const *names, unsigned *field,
               struct rtfit_error *error);

bool cpu_numbers_contain(const struct cpu_numbers *cpus, uint64_t cpu);
/* Adds a text that the caller keeps alive, and NULL after it. */
bool texts_add(struct texts *texts, const char *text, struct rtfit_error *error);

#endif
