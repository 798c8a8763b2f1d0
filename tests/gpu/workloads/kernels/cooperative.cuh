/* Threads that work together, in a warp or a block. */
#include <cub/block/block_radix_sort.cuh>

KERNEL reduction(const unsigned *a, const void *, unsigned *out, int n)
{
    extern __shared__ unsigned partial[];
    int i = thread_index();

    partial[threadIdx.x] = i < n ? a[i] : 0;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        atomicAdd(out, partial[0]);
}

/* Inclusive, within each block. */
KERNEL scan(const unsigned *a, const void *, unsigned *out, int)
{
    __shared__ unsigned totals[32];
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = a[thread_index()];

    for (unsigned distance = 1; distance < 32; distance *= 2) {
        unsigned lower = __shfl_up_sync(ALL_LANES, sum, distance);

        if (lane >= distance)
            sum += lower;
    }
    if (lane == 31)
        totals[warp] = sum;
    __syncthreads();
    for (unsigned earlier = 0; earlier < warp; earlier++)
        sum += totals[earlier];
    out[thread_index()] = sum;
}

KERNEL dot_product(const float *a, const float *b, float *out, int n)
{
    float sum = 0;

    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, sum);
}

/* Packs each warp's odd values at the start of its part of the output. */
KERNEL compaction(const unsigned *a, const void *, unsigned *out, int)
{
    int i = thread_index();
    unsigned lane = i % 32, odd = __ballot_sync(ALL_LANES, a[i] & 1);

    if (a[i] & 1)
        out[i - lane + __popc(odd & ((1u << lane) - 1))] = a[i];
}

KERNEL warp_votes(const unsigned *a, const void *, unsigned *out, int n)
{
    int i = thread_index();
    unsigned peers = __match_any_sync(ALL_LANES, a[i] % 4);

    out[i] = peers + __reduce_add_sync(peers, a[i]);
    out[n + i] = __any_sync(ALL_LANES, a[i] % 64 == 0) + 2 * __all_sync(ALL_LANES, a[i] % 64 != 1) +
                 4 * __syncthreads_count(a[i] & 1);
}

/* Makes the compiler use what probes are built of, so that their meaning is not only our word. */
KERNEL probe_parts(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    __shared__ unsigned shared[1];
    int i = thread_index(), alike;
    unsigned bits = a[i], sum = 0;
    const unsigned *volatile anywhere = bits & 1 ? shared : b;

#pragma unroll
    for (int k = 0; k < 12; k++) {
        if (bits >> k & 1)
            sum = sum * 3 + b[i + k];
    }
    out[i] = sum + __isGlobal(anywhere);
    out[n + i] = __match_any_sync(ALL_LANES, (unsigned long long)(bits & 1) << 40 | (bits & 2));
    out[2 * n + i] =
        __match_all_sync(ALL_LANES, i / 48, &alike) + __shfl_sync(ALL_LANES, bits, b[i]);
    atomicMin((long long *)&out[3 * n], (long long)bits << 32 | b[i]);
    atomicMax((unsigned long long *)&out[3 * n + 2], (unsigned long long)bits << 32 | b[i]);
    atomicInc(&out[3 * n + 4], 99);
}

KERNEL bitonic_sort(const unsigned *a, const void *, unsigned *out, int)
{
    __shared__ unsigned keys[128];
    unsigned own = threadIdx.x;

    keys[own] = a[thread_index()];
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run *= 2) {
        for (unsigned distance = run / 2; distance > 0; distance /= 2) {
            unsigned other = own ^ distance;

            if (other > own && (keys[own] > keys[other]) == ((own & run) == 0)) {
                unsigned key = keys[own];

                keys[own] = keys[other];
                keys[other] = key;
            }
            __syncthreads();
        }
    }
    out[thread_index()] = keys[own];
}

KERNEL __launch_bounds__(64) cub_block_sort(const unsigned *a, const void *, unsigned *out, int)
{
    using Sort = cub::BlockRadixSort<unsigned, 64, 4>;
    __shared__ Sort::TempStorage storage;
    unsigned keys[4];

    for (int k = 0; k < 4; k++)
        keys[k] = a[4 * thread_index() + k];
    Sort(storage).Sort(keys);
    for (int k = 0; k < 4; k++)
        out[4 * thread_index() + k] = keys[k];
}

/* The last two have no reference: driver_test.c talks to them. */

/* Posts a word to the host, and waits for one back. */
KERNEL handshake(volatile unsigned *mailbox)
{
    mailbox[0] = 7;
    __threadfence_system();
    while (mailbox[1] == 0)
        __nanosleep(100);
    mailbox[2] = mailbox[1] + 1;
}

/* Ends only if all its blocks are resident together. */
KERNEL grid_meeting(unsigned *arrived)
{
    atomicAdd(arrived, 1);
    while (*(volatile unsigned *)arrived < gridDim.x)
        continue;
}
