/* Each space of memory, and each way to reach it. */

KERNEL transpose(const unsigned *a, const void *, unsigned *out, int n)
{
    __shared__ unsigned tile[16][17];
    int x = threadIdx.x, y = threadIdx.y;

    tile[y][x] = a[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x];
    __syncthreads();
    out[(blockIdx.x * 16 + y) * n + blockIdx.y * 16 + x] = tile[x][y];
}

KERNEL wide_copy(const uint4 *a, const uint2 *b, uint4 *out, int n)
{
    int i = thread_index();

    if (i < n)
        out[i] = make_uint4(a[i].w + b[i].x, a[i].z + b[i].y, a[i].y, a[i].x);
}

KERNEL gather(const short *a, const unsigned *b, int *out, int n)
{
    int i = thread_index();

    if (i < n && b[i] % 3 != 0)
        out[i] = a[b[i] % 4096];
}

/* Each address is the result of the load before it. `n` is a power of two. */
KERNEL pointer_chase(const unsigned *a, const void *, const unsigned **out, int n)
{
    int i = thread_index();
    const unsigned *volatile *links = out + n;
    const unsigned *at = a + i;

    links[i] = (const unsigned *)(out + n + (a[i] & (n - 1)));
    __syncthreads();
    at = links[i];
    for (int step = 0; step < 24; step++)
        at = *(const unsigned *const volatile *)at;
    __syncthreads();
    links[i] = nullptr;
    out[i] = (const unsigned *)((const unsigned **)at - (out + n));
}

KERNEL histogram(const unsigned char *a, const void *, unsigned *out, int n)
{
    __shared__ unsigned bins[256];

    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[a[i]], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

/* Only threads of one warp compete in the loop, so its count does not depend on scheduling. */
KERNEL atomics(const unsigned *a, const void *, unsigned *out, int n)
{
    int i = thread_index();

    if (i >= n)
        return;
    atomicMax(&out[0], a[i]);
    atomicXor(&out[1], a[i]);
    atomicAdd((unsigned long long *)&out[2], (unsigned long long)a[i]);
    atomicAdd((float *)&out[4], (float)(a[i] & 15));
    unsigned *product = &out[8 + i / 8], seen = 0, expected;

    do {
        expected = seen;
        seen = atomicCAS(product, expected, (expected + 1) * (a[i] | 1) - 1);
    } while (seen != expected);
}

KERNEL local_array(const unsigned *a, const void *, unsigned *out, int n)
{
    int i = thread_index();
    unsigned counts[16] = {};

    for (int k = 0; k < 8; k++)
        counts[a[k * n + i] % 16] += k + 1;
    out[i] = counts[a[i] % 16] * 100 + counts[i % 16];
}

static __device__ __noinline__ unsigned exchange(unsigned *anywhere, unsigned value)
{
    unsigned old = *anywhere;

    *anywhere = value;
    return old;
}

/* One load and one store reach global, shared and local memory, in different lanes. */
KERNEL generic_access(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    __shared__ unsigned shared[128];
    int i = thread_index();
    unsigned local = 3;
    unsigned *places[] = {&out[n + i], &shared[threadIdx.x], &local};

    shared[threadIdx.x] = 2;
    unsigned old = exchange(places[a[i] % 3], b[i]);
    void *volatile total = n > 0 ? &out[2 * n] : shared;

    atomicAdd((unsigned long long *)total, old);
    out[i] = old + 5 * shared[threadIdx.x] + 7 * local;
}

KERNEL async_copy(const uint4 *a, const void *, unsigned *out, int n)
{
    __shared__ uint4 staged[2][128];
    int i = thread_index();

    for (int half = 0; half < 2; half++) {
        unsigned to = __cvta_generic_to_shared(&staged[half][threadIdx.x]);

        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(a + half * n + i));
        asm volatile("cp.async.commit_group;");
    }
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    unsigned first = staged[0][127 - threadIdx.x].y;

    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
    out[i] = first + staged[1][127 - threadIdx.x].w;
}

__device__ unsigned table[4] = {11, 22, 33, 44};
__device__ unsigned visits;

KERNEL module_globals(const unsigned *a, const void *, unsigned *out, int n)
{
    int i = thread_index();

    if (i < n) {
        out[i] = table[a[i] % 4];
        atomicAdd(&visits, 1);
    }
}
