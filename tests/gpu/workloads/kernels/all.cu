/* One module of all the kernels. */
#include "common.cuh"

#include "control.cuh"
#include "cooperative.cuh"
#include "memory.cuh"
#include "numeric.cuh"
