/*
 * Experiments that read only how much is reserved, for an allocator whose addresses follow no rule
 * that a model can state: a heap behind its classes, a driver on top of malloc, opaque handles.
 */
#ifndef MEMORY_INFER_OUTLINE_H
#define MEMORY_INFER_OUTLINE_H

#include "memory/infer/lab.h"
#include "memory/model.h"

/* One class, whose pool is the step by which the allocator grows. It has none if it never does. */
void outline_sizes(struct lab *lab, struct allocator_model *model);

/* Of shrinking, fit, coalescing and splitting, finds those that the model lacks and its sizes
 * allow. */
void outline_policies(struct lab *lab, struct allocator_model *model);

#endif
