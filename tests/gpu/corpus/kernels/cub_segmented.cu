// CUB's segmented algorithms, and others that work on runs of items.
#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include <cuda_fp16.h>

struct below {
    float limit;
    __device__ bool operator()(float value) const
    {
        return value < limit;
    }
};

void instantiate(void *scratch, size_t &bytes, __half *h, float *f, int16_t *s, int64_t *l, int *i,
                 void **buffers, int n)
{
    cub::DeviceSegmentedRadixSort::SortPairs(scratch, bytes, h, h, l, l, n, n, i, i);
    cub::DeviceSegmentedSort::SortKeys(scratch, bytes, s, s, n, n, i, i);
    cub::DeviceSegmentedSort::SortPairsDescending(scratch, bytes, f, f, i, i, n, n, i, i);
    cub::DeviceSegmentedReduce::Max(scratch, bytes, h, h, n, i, i);
    cub::DeviceSegmentedReduce::ArgMin(
        scratch, bytes, l, static_cast<cub::KeyValuePair<int, int64_t> *>(scratch), n, i, i);
    cub::DevicePartition::If(scratch, bytes, f, f, f, f, i, n, below{1}, below{2});
    cub::DeviceRunLengthEncode::NonTrivialRuns(scratch, bytes, s, i, i, i, n);
    cub::DeviceAdjacentDifference::SubtractLeft(scratch, bytes, l, n);
    cub::DeviceMemcpy::Batched(scratch, bytes, buffers, buffers, i, n);
}
