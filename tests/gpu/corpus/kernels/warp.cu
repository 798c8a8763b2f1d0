// Shuffles, votes, barriers, special registers and cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "common.cuh"

namespace cg = cooperative_groups;

EXPRESSION(shuffle, int,
           __shfl_sync(~0u, a, b) + __shfl_up_sync(~0u, a, b, 8) + __shfl_down_sync(~0u, a, 2, c) +
               __shfl_xor_sync(~0u, a, b, c))
EXPRESSION(shuffle_masked, int, __shfl_sync(c, a, b))
EXPRESSION(vote, int,
           __ballot_sync(~0u, a > b) + __any_sync(~0u, b > c) + __all_sync(c, a) +
               __uni_sync(~0u, a == 3) + __activemask())
EXPRESSION(reduce, int,
           __reduce_add_sync(~0u, a) + __reduce_min_sync(~0u, b) +
               __reduce_max_sync(~0u, unsigned(c)) + __reduce_xor_sync(~0u, a) +
               __reduce_and_sync(~0u, b) + __reduce_or_sync(c, a))

KERNEL match(uint64_t *keys, unsigned *out)
{
    const uint64_t key = keys[threadIdx.x];
    int same;
    unsigned peers = __match_any_sync(~0u, key) + __match_any_sync(~0u, unsigned(key));
    peers += __match_all_sync(~0u, key, &same);
    out[threadIdx.x] = peers + same + __match_all_sync(peers, int(key), &same);
}

KERNEL barriers(int *data, int id, int threads)
{
    const int value = data[threadIdx.x];
    data[threadIdx.x] =
        __syncthreads_count(value) + __syncthreads_and(value > 2) + __syncthreads_or(value < 9);
    asm volatile("bar.sync 1, 64; bar.arrive 2, 128;");
    asm volatile("bar.sync %0, %1; bar.arrive %0, 64; bar.sync 3, %1; bar.sync %0;" ::"r"(id),
                 "r"(threads));
    asm volatile("barrier.sync %0; barrier.arrive 4, %1;" ::"r"(value), "r"(threads));
    __syncwarp(value);
    __nanosleep(100);
    __nanosleep(value);
    __nanosleep(id);
}

#define SPECIAL(name)                                      \
    asm volatile("mov.u32 %0, %%" name ";" : "=r"(value)); \
    *out++ = value

KERNEL special_registers(uint64_t *out)
{
    uint32_t value;
    SPECIAL("tid.y");
    SPECIAL("tid.z");
    SPECIAL("ctaid.z");
    SPECIAL("laneid");
    SPECIAL("warpid");
    SPECIAL("nwarpid");
    SPECIAL("smid");
    SPECIAL("nsmid");
    SPECIAL("lanemask_eq");
    SPECIAL("lanemask_lt");
    SPECIAL("lanemask_le");
    SPECIAL("lanemask_gt");
    SPECIAL("lanemask_ge");
    SPECIAL("clock");
    SPECIAL("clock_hi");
    SPECIAL("globaltimer_lo");
    SPECIAL("globaltimer_hi");
    SPECIAL("dynamic_smem_size");
    SPECIAL("total_smem_size");
    SPECIAL("pm0");
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(out[0]));
    out[1] = clock64();
    asm volatile("pmevent 1;");
}

KERNEL groups(float *data, int *counts)
{
    const auto block = cg::this_thread_block();
    const auto half_warp = cg::tiled_partition<16>(block);
    float value = cg::reduce(half_warp, data[thread_index()], cg::plus<float>());
    if (value > 0) {
        const auto active = cg::coalesced_threads();
        value += cg::inclusive_scan(active, counts[threadIdx.x]);
        value += cg::labeled_partition(active, int(value) % 3).thread_rank();
    }
    cg::this_grid().sync();
    data[thread_index()] =
        value + cg::reduce(cg::tiled_partition<128>(block), value, cg::greater<float>());
}

#if __CUDA_ARCH__ >= 900
KERNEL __cluster_dims__(2, 1, 1) clusters(int *out)
{
    __shared__ int bins[64];
    const auto cluster = cg::this_cluster();
    int *remote = cluster.map_shared_rank(bins, cluster.block_rank() ^ 1);
    cudaGridDependencySynchronize();
    cluster.sync();
    atomicAdd(remote + threadIdx.x, cluster.block_index().x + cluster.num_blocks());
    cluster.barrier_wait(cluster.barrier_arrive());
    out[thread_index()] =
        remote[threadIdx.x] + __clusterIdx().y + cluster.query_shared_rank(remote);
    cudaTriggerProgrammaticLaunchCompletion();
}
#endif
