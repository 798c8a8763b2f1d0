/* Keeps the programs that the guest starts under the model: qemu-user would run them natively. */
#ifndef CACHE_MODEL_FOLLOW_EXEC_H
#define CACHE_MODEL_FOLLOW_EXEC_H

#include "target/counter/cache_model.h"

/* False for a guest that the model does not know. */
bool follow_exec(uint64_t plugin, const char *guest_name, struct cache_model *model, int segment);

/* What to add to a guest's address to reach the same byte from here. */
void follow_exec_set_guest_base(uint64_t base);

#endif
