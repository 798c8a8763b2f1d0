// A program linked statically with the CUDA runtime. It checks its result, and prints its speed.
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int WORDS = 1 << 20;
constexpr int BLOCK_THREADS = 256;
constexpr int ROUNDS = 10;

__host__ __device__ unsigned blurred(const unsigned *in, int i)
{
    return in[(i + WORDS - 1) % WORDS] + 2 * in[i] + in[(i + 1) % WORDS];
}

__global__ void blur(const unsigned *in, unsigned *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    out[i] = blurred(in, i);
}

static void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "blur: %s\n", cudaGetErrorString(result));
    exit(2);
}

static void launch(const unsigned *in, unsigned *out, int rounds)
{
    for (int round = 0; round < rounds; round++)
        blur<<<WORDS / BLOCK_THREADS, BLOCK_THREADS>>>(in, out);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

int main()
{
    const size_t bytes = WORDS * sizeof(unsigned);
    std::vector<unsigned> input(WORDS), output(WORDS);
    unsigned *in, *out;

    for (int i = 0; i < WORDS; i++)
        input[i] = i * 2654435761U;
    check(cudaMalloc(&in, bytes));
    check(cudaMalloc(&out, bytes));
    check(cudaMemcpy(in, input.data(), bytes, cudaMemcpyHostToDevice));
    // The first launch loads the kernel, and is when a tool patches it.
    launch(in, out, 1);
    auto start = std::chrono::steady_clock::now();
    launch(in, out, ROUNDS);
    std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
    check(cudaMemcpy(output.data(), out, bytes, cudaMemcpyDeviceToHost));
    for (int i = 0; i < WORDS; i++) {
        if (output[i] != blurred(input.data(), i)) {
            fprintf(stderr, "blur: word %d is wrong\n", i);
            return 1;
        }
    }
    printf("round_ns %lld\n", (long long)elapsed.count() / ROUNDS);
}
