/* What the model of OpenCL's traffic remembers, where commands are watched. */
#ifndef HOOKS_OPENCL_OBJECTS_H
#define HOOKS_OPENCL_OBJECTS_H

#include <stdbool.h>

#include "target/api/opencl.h"

/* Beside these, a kernel's argument is remembered under its index. */
#define OPENCL_MEMORY (UINT64_C(1) << 32)
#define OPENCL_MAPPING (OPENCL_MEMORY + 1)
#define OPENCL_INDIRECT (OPENCL_MEMORY + 2)

/* A number about an object. 0 forgets it, and is what is known of anything else. */
void opencl_remember(const void *object, uint64_t what, uint64_t value);
uint64_t opencl_recall(const void *object, uint64_t what);

/* So that an argument can be told from a number. It takes NULL, and returns what it is given. */
cl_mem opencl_note_memory(cl_mem memory);
/* With 0 bytes it is freed. */
void opencl_note_svm(const void *address, size_t bytes);
/* Of the allocation that holds the address, or 0. */
uint64_t opencl_svm_bytes(const void *address);

/* A property of a memory object that is a size or flags, or 0. */
uint64_t opencl_memory_info(cl_mem memory, cl_uint key);

#endif
