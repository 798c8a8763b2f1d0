/* Every kernel takes two inputs, a zeroed output and a size, so that one harness drives all. */
#define KERNEL extern "C" __global__ void
#define ALL_LANES 0xffffffffu

static __device__ __forceinline__ int thread_index()
{
    return blockDim.x * blockIdx.x + threadIdx.x;
}
