/*
 * Finds the policies by elimination. Experiments that test one property at a time confound each
 * other, so instead every combination is simulated against random trials, and is dropped at the
 * first block that it puts in the wrong place.
 */
#ifndef MEMORY_INFER_ELIMINATION_H
#define MEMORY_INFER_ELIMINATION_H

#include "memory/infer/found_class.h"

/*
 * Sets the policies of a model that has its sizes. False where no combination explains what was
 * seen; it then sets only what a single pool showed beyond doubt.
 */
bool eliminate_policies(struct lab *lab, const struct found_classes *classes,
                        struct allocator_model *model);

#endif
