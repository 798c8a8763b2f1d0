/* Tells an instruction of the original from an inserted one that happens to look the same. */
#ifndef GPU_CHECK_LIKENESS_H
#define GPU_CHECK_LIKENESS_H

#include "gpu/check/checker.h"

/* Whether the step is the original's at `origin`, or is that one switched off by its guard. */
bool is_original(const struct code *code, uint32_t index, const struct code *original,
                 uint32_t origin);

/* Whether it is a call, and inserted code just before it loads the offset that follows it. */
bool sets_return_address(const struct code *code, uint32_t index);

#endif
