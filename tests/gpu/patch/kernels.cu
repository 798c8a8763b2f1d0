// Kernels whose instructions the tests pick out. All have the workloads' parameters.
#define KERNEL(name) \
    extern "C" __global__ void name(const unsigned *a, const unsigned *b, unsigned *out, int n)

KERNEL(exclusive_or)
{
    out[threadIdx.x] = a[threadIdx.x] ^ b[threadIdx.x];
}

// Its store has a guard.
KERNEL(guarded)
{
    unsigned value = a[threadIdx.x];

    asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, %3; @p st.global.u32 [%0 + 8], %1; }" ::"l"(
                     out + threadIdx.x),
                 "r"(value), "r"(threadIdx.x), "r"(n));
    out[1000 + threadIdx.x] = value;
}

// It counts its rounds, and its loop's index is in a uniform register.
KERNEL(uniform)
{
    unsigned rounds = a[threadIdx.x] == b[threadIdx.x];

#pragma unroll 1
    for (int i = 0; i < n; i++)
        asm volatile("add.u32 %0, %0, 1;" : "+r"(rounds));
    out[threadIdx.x] = rounds;
}

// Every register that it may have is live at its loads, and so is every predicate.
extern "C" __global__ void __maxnreg__(32)
    crowded(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    unsigned sums[22];
    bool flags[7];

#pragma unroll
    for (int i = 0; i < 22; i++)
        sums[i] = a[threadIdx.x + 32 * i];
#pragma unroll
    for (int i = 0; i < 7; i++)
        flags[i] = sums[i] > sums[i + 7];
#pragma unroll 1
    for (int round = 0; round < n; round++) {
        unsigned value = b[threadIdx.x + round];

#pragma unroll
        for (int i = 0; i < 22; i++)
            sums[i] = flags[i % 7] ? sums[i] * value + sums[(i + 1) % 22] : sums[i];
    }
#pragma unroll
    for (int i = 0; i < 22; i++)
        out[threadIdx.x + 64 * i] = sums[i];
}

// Its threads leave the loop one by one, and meet at a convergence barrier.
KERNEL(meets)
{
    unsigned value = a[threadIdx.x];

#pragma unroll 1
    for (unsigned i = 0; i < threadIdx.x % n; i++)
        value = value * 3 + b[i];
    out[threadIdx.x] = __shfl_xor_sync(~0U, value, 1);
}

__device__ unsigned shared_total[2];

KERNEL(add_to_variable)
{
    atomicAdd(&shared_total[1], n);
}

// The same loop as `uniform`, with a 64-bit index whose carry is in a uniform predicate.
KERNEL(carries)
{
    unsigned rounds = a[threadIdx.x] == b[threadIdx.x];

#pragma unroll 1
    for (long long i = 0; i < n; i++)
        asm volatile("add.u32 %0, %0, 1;" : "+r"(rounds));
    out[threadIdx.x] = rounds;
}
