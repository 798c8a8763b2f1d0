/* The commands that the runtime's tests share. */
#ifndef RUNTIME_COMMANDS_H
#define RUNTIME_COMMANDS_H

#include <string.h>

#include "support/test.h"

#define WORKLOADS BUILD_DIR "/workloads"
#define FINDER " $PROGRAMS/gpu-finder " WORKLOADS "/all.fatbin "
/* The filter keeps the module's other kernels from being rewritten. */
#define RUN "rtfit gpu run --kernel vector_add "
#define ODD_TOOL "--tool $PROGRAMS/odd-tool.so "

#endif
