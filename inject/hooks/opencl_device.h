/* Which OpenCL device a context's memory is counted on: the first that the context has. */
#ifndef HOOKS_OPENCL_DEVICE_H
#define HOOKS_OPENCL_DEVICE_H

#include "inject/hooks/call.h"
#include "target/api/opencl.h"

/* Sets the record's device, and TRACE_IN_HEAP where that is a CPU. The context must be valid. */
void opencl_describe_device(cl_context context, struct trace_record *record);

#endif
