/* The context, and what becomes of requests too large for any class. */
#ifndef MEMORY_INFER_LARGE_H
#define MEMORY_INFER_LARGE_H

#include "memory/infer/lab.h"
#include "memory/model.h"

/*
 * Sets the model's context and its large_ properties, and fails the lab where large requests
 * reserve nothing. False where they follow no exact rule: the model then has a bound on them.
 */
bool infer_large(struct lab *lab, struct allocator_model *model);

/* What the model reserves for a large request. */
uint64_t large_cost(const struct allocator_model *model, uint64_t bytes);

/* The largest of a ladder of sizes that is not treated as large, or 0. */
uint64_t last_size_not_large(struct lab *lab, const struct allocator_model *model);

#endif
