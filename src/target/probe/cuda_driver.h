/* What the four CUDA subjects share: the driver, a context on a device, and the device's gauge. */
#ifndef TARGET_PROBE_CUDA_DRIVER_H
#define TARGET_PROBE_CUDA_DRIVER_H

#include "target/api/cuda.h"
#include "target/probe/library.h"
#include "target/probe/subject.h"

/* Loads the driver with the subject's own functions, and makes a context current. */
bool cuda_open(const char *argument, const struct library_function *functions, size_t count,
               struct subject_facts *facts, struct rtfit_error *error);

/* True on success. Else the error names the function and the driver's reason. */
bool cuda_check(CUresult result, const char *function, struct rtfit_error *error);

CUdevice cuda_device(void);
uint64_t cuda_context_bytes(void);

/* The context's cost, and what the device's free memory has fallen by since. */
bool cuda_read_device(uint64_t *bytes, struct rtfit_error *error);

#endif
