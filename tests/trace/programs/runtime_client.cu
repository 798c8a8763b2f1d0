// Has CUDA's runtime linked in statically, as nvcc does by default.
#include <cstdio>

int main()
{
    void *buffer;

    std::printf("%s\n", cudaGetErrorName(cudaMalloc(&buffer, 1234)));
}
