// Thrust's algorithms.
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

using complex = thrust::complex<float>;

struct noise {
    __device__ float operator()(int index) const
    {
        thrust::default_random_engine engine;
        engine.discard(index);
        return thrust::normal_distribution<float>()(engine);
    }
};

struct spiral {
    __device__ complex operator()(complex z) const
    {
        return thrust::exp(z) / thrust::sqrt(z);
    }
};

struct is_odd {
    __device__ bool operator()(short value) const
    {
        return value % 2;
    }
};

struct by_magnitude {
    __device__ bool operator()(int a, int b) const
    {
        return abs(a) < abs(b);
    }
};

double instantiate(float *f, double *d, int *i, short *s, complex *z, int n)
{
    thrust::tabulate(thrust::device, f, f + n, noise());
    thrust::transform(thrust::device, z, z + n, z, spiral());
    thrust::stable_sort_by_key(thrust::device, i, i + n, s, by_magnitude());
    thrust::merge(thrust::device, f, f + n, f, f + n, f);
    thrust::set_intersection(thrust::device, i, i + n, i, i + n, i);
    thrust::stable_partition(thrust::device, s, s + n, is_odd());
    thrust::inclusive_scan_by_key(thrust::device, s, s + n, d, d);
    thrust::lower_bound(thrust::device, d, d + n, d, d + n, i);
    return thrust::inner_product(thrust::device, d, d + n, d, 0.0);
}
