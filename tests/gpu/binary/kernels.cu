// Kernels whose memory and parameters can be read off their source.

__constant__ float table[100];
__device__ int counters[10];

struct padded {
    char tag;
    double values[3];
};

struct large {
    char bytes[8000];
};

template <typename T>
__global__ void __launch_bounds__(128) scale(T *data, char index, padded factors, short at)
{
    __shared__ T tile[300];

    tile[threadIdx.x] = data[index];
    __syncthreads();
    data[at] = tile[at] * table[index] + factors.values[1] + counters[index];
}

template __global__ void scale<float>(float *, char, padded, short);

extern "C" __global__ void local_array(float *data, int index)
{
    float copy[200];

    for (int i = 0; i < 200; i++)
        copy[i] = data[i];
    data[0] = copy[index];
}

extern "C" __global__ void large_parameter(large from, char *to)
{
    to[0] = from.bytes[threadIdx.x];
}

extern "C" __global__ void empty()
{
}
