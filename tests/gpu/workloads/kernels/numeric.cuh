/* Arithmetic on vectors, matrices and images. Matrices and images are n by n. */

KERNEL vector_add(const float *a, const float *b, float *out, int n)
{
    int i = blockDim.x * blockIdx.x + threadIdx.x;

    if (i < n)
        out[i] = a[i] + b[i] + 0.0f;
}

KERNEL saxpy_strided(const float *a, const float *b, float *out, int n)
{
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        out[i] = 2.5f * a[i] + b[i];
}

KERNEL matrix_multiply(const float *a, const float *b, float *out, int n)
{
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;

    for (int tile = 0; tile < n; tile += 16) {
        left[y][x] = a[row * n + tile + x];
        right[y][x] = b[(tile + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

KERNEL matrix_vector(const float *a, const float *b, float *out, int n)
{
    int row = thread_index();
    float sum = 0;

    if (row >= n)
        return;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k];
    out[row] = sum;
}

KERNEL sobel(const unsigned char *a, const void *, unsigned char *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
        return;
    const unsigned char *up = a + (y - 1) * n + x, *here = up + n, *down = here + n;
    int across = up[1] + 2 * here[1] + down[1] - up[-1] - 2 * here[-1] - down[-1];
    int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];

    out[y * n + x] = min(255, (abs(across) + abs(along)) / 4);
}

__constant__ float taps[5] = {1, 4, 6, 4, 1};

KERNEL convolution(const float *a, const void *, float *out, int n)
{
    int i = thread_index();
    float sum = 0;

    if (i >= n)
        return;
    for (int k = max(0, 2 - i); k < 5 && i + k - 2 < n; k++)
        sum += taps[k] * a[i + k - 2];
    out[i] = sum;
}

KERNEL normalize(const float *a, const float *b, float *out, int n)
{
    int i = thread_index();

    if (i < n)
        out[i] = a[i] / sqrtf(a[i] * a[i] + b[i] * b[i] + 1.0f);
}

KERNEL polynomial(const float *a, const float *b, double *out, int n)
{
    int i = thread_index();

    if (i < n)
        out[i] = ((double)a[i] * 0.5 + 3.0) * a[i] - fabs((double)b[i]);
}

KERNEL integer_mix(const unsigned *a, const unsigned *b, unsigned long long *out, int n)
{
    int i = thread_index();

    if (i >= n)
        return;
    unsigned long long wide = (unsigned long long)a[i] * b[i] * 0x9e3779b97f4a7c15ull;

    out[i] = (wide >> (a[i] & 63)) + a[i] % (b[i] % 1000 + 1) + __popc(a[i]) + __clz(b[i]);
}

/* Keeps COUNT values alive, so that few registers are dead at its loads. */
template <int COUNT>
static __device__ void churn(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    int i = thread_index();
    unsigned state[COUNT], sum = 0;

#pragma unroll
    for (int k = 0; k < COUNT; k++)
        state[k] = a[k * n + i];
#pragma unroll 1
    for (int round = 0; round < 3; round++) {
        unsigned key = b[round * n + i];

#pragma unroll
        for (int k = 0; k < COUNT; k++)
            state[k] = state[k] * key + state[(k + 7) % COUNT];
    }
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        sum ^= state[k];
    out[i] = sum;
}

KERNEL register_pressure(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    churn<48>(a, b, out, n);
}

/* Its bounds allow 64 registers, and it uses them all, so a probe has to spill. */
KERNEL __launch_bounds__(1024)
    no_free_registers(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    churn<64>(a, b, out, n);
}
