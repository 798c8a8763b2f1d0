/* The commands that the runtime's tests share. */
#ifndef RUNTIME_COMMANDS_H
#define RUNTIME_COMMANDS_H

#include <string.h>

#include "support/test.h"

#define WORKLOADS BUILD_DIR "/workloads"
#define FINDER " $PROGRAMS/gpu-finder " WORKLOADS "/all.fatbin "
/* The filter keeps the module's other kernels from being rewritten. */
#define RUN "rtfit gpu run --kernel vector_add "
#define WITH_PTXAS "STANDIN_CUDA_PTXAS=" WORKLOADS "/ptxas "
#define ON_HOPPER WITH_PTXAS "STANDIN_CUDA_SM=90 "
#define ODD_ACCESSES " $PROGRAMS/gpu-finder $SOURCE/tests/gpu/runtime/programs/odd_accesses.ptx 256"
#define ODD_TOOL "--tool $PROGRAMS/odd-tool.so "

#endif
