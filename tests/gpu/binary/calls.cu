// Device functions that are called directly, through others, through pointers and not at all.

extern "C" {

__device__ __noinline__ int leaf(int n)
{
    return 3 * n;
}

__device__ __noinline__ int middle(int n)
{
    return leaf(n) + 1;
}

__device__ __noinline__ int recursive(int n)
{
    return n < 2 ? n : recursive(n - 1) + recursive(n - 2);
}

__device__ __noinline__ int pointed_at(int n)
{
    return leaf(n) - 7;
}

__device__ int (*pointer)(int) = pointed_at;

__global__ void direct(int *data)
{
    *data = middle(*data);
}

__global__ void indirect(int *data)
{
    *data = pointer(*data);
}

__global__ void recurses(int *data)
{
    *data = recursive(*data);
}

__global__ void alone(int *data)
{
    *data = 1;
}
}
