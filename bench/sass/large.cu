// One cubin of over 100,000 instructions.
#include "../../tests/gpu/corpus/kernels/cub.cu"
#include "../../tests/gpu/corpus/kernels/cub_segmented.cu"
