// Thrust's algorithms on sets, keys and tuples.
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/mismatch.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/set_operations.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

long instantiate(unsigned char *b, unsigned short *s, long *l, double *d, float *f, long n)
{
    const auto pairs = thrust::make_zip_iterator(s, f);
    thrust::sort(thrust::device, pairs, pairs + n);
    thrust::set_symmetric_difference(thrust::device, d, d + n, d, d + n, d);
    thrust::unique_by_key(thrust::device, l, l + n, b);
    thrust::shuffle(thrust::device, f, f + n, thrust::ranlux24());
    return thrust::minmax_element(thrust::device, s, s + n).first - s +
           (thrust::mismatch(thrust::device, b, b + n, l).first - b);
}
