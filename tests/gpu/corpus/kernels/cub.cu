// CUB's device-wide algorithms.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <cstdint>

struct is_positive {
    __device__ bool operator()(double value) const
    {
        return value > 0;
    }
};

void instantiate(void *scratch, size_t &bytes, float *f, double *d, int *i, uint64_t *u, uint8_t *b,
                 int n)
{
    cub::DeviceRadixSort::SortPairs(scratch, bytes, f, f, i, i, n);
    cub::DeviceRadixSort::SortKeysDescending(scratch, bytes, u, u, n);
    cub::DeviceMergeSort::SortKeys(scratch, bytes, d, n, cuda::std::less<>());
    cub::DeviceReduce::Sum(scratch, bytes, d, d, n);
    cub::DeviceReduce::ArgMax(scratch, bytes, f, f, u, n);
    cub::DeviceReduce::Min(scratch, bytes, b, b, n);
    cub::DeviceReduce::ReduceByKey(scratch, bytes, i, i, f, f, i, cuda::std::plus<>(), n);
    cub::DeviceScan::ExclusiveSum(scratch, bytes, u, u, n);
    cub::DeviceScan::InclusiveSum(scratch, bytes, f, f, n);
    cub::DeviceSelect::If(scratch, bytes, d, d, i, n, is_positive());
    cub::DeviceSelect::Unique(scratch, bytes, b, b, i, n);
    cub::DeviceRunLengthEncode::Encode(scratch, bytes, u, u, i, i, n);
    cub::DeviceHistogram::HistogramEven(scratch, bytes, b, i, 257, 0, 256, n);
    cub::DeviceHistogram::HistogramRange(scratch, bytes, f, i, 65, f, n);
}
