/* 32-bit registers at physical addresses, through a device such as /dev/mem. */
#ifndef TARGET_APPLY_REGISTERS_H
#define TARGET_APPLY_REGISTERS_H

#include <stdint.h>

#include "base/error.h"

/* A bus error is a failure like any other. */
bool register_read(const char *device, uint64_t address, uint32_t *value,
                   struct rtfit_error *error);
/* Sets the bits of `mask`. `untouched` says that a failure came before the write. */
bool register_update(const char *device, uint64_t address, uint32_t mask, uint32_t value,
                     bool *untouched, struct rtfit_error *error);

#endif
