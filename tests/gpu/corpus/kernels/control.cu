// Divergence, switch tables, direct, recursive, indirect and system calls, and traps.
#include <cassert>
#include <cstdio>

#include "common.cuh"

KERNEL collatz(const unsigned *start, int *steps)
{
    int count = 0;
    for (unsigned n = start[thread_index()]; n != 1 && count < 1000; count++) {
        if (n % 7 == 0 && steps[n] > 0)
            break;
        n = n % 2 ? 3 * n + 1 : n / 2;
    }
    __syncwarp();
    steps[thread_index()] = count;
}

INLINE float interpret(int operation, float x, float *stack)
{
    switch (operation) {
    case 0:
        return x + stack[0];
    case 1:
        return __sinf(x) * stack[1];
    case 2:
        stack[2] = x;
        return 0;
    case 3:
        return sqrtf(x);
    case 4:
        return stack[int(x)];
    case 5:
        return x / stack[5];
    case 6:
        atomicAdd(stack, x);
        return x;
    case 7:
        return __expf(x);
    case 8:
        return fmaxf(x, stack[8]);
    case 9:
        stack[9] *= x;
        return 1;
    default:
        return -x;
    }
}

KERNEL divergent_switch(const int *program, float *stack, int length)
{
    float x = threadIdx.x;
    for (int pc = 0; pc < length; pc++)
        x = interpret(program[pc + threadIdx.x], x, stack);
    stack[threadIdx.x] = x;
}

KERNEL uniform_switch(int operation, float *stack)
{
    stack[threadIdx.x] = interpret(operation, stack[threadIdx.x], stack);
}

// The compiler prefers a tree of comparisons, so this asks for a jump table outright.
#define JUMP_TABLE(modifier, index)                                                          \
    asm volatile("{\n table: .branchtargets one, two, three, done;\n"                        \
                 "brx.idx" modifier " %1, table;\n"                                          \
                 "one: mul.lo.s32 %0, %0, %0; bra done;\n two: popc.b32 %0, %0; bra done;\n" \
                 "three: brev.b32 %0, %0;\n done:\n}"                                        \
                 : "+r"(value)                                                               \
                 : "r"(index))

KERNEL jump_tables(int *data, int uniform_index)
{
    int value = data[threadIdx.x];
    JUMP_TABLE("", value & 3);
    JUMP_TABLE(".uni", uniform_index);
    data[threadIdx.x] = value;
}

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ __noinline__ int triple(int n)
{
    return 3 * n;
}

__device__ int (*functions[])(int) = {fibonacci, triple};

KERNEL calls(int *data, int which)
{
    const int value = triple(data[threadIdx.x]);
    data[threadIdx.x] = functions[value & 1](value) + functions[which](fibonacci(value));
}

struct shape {
    __device__ virtual float area() const = 0;
};

struct square : shape {
    float side = 2;
    __device__ float area() const override
    {
        return side * side;
    }
};

KERNEL virtual_calls(shape **shapes, float *areas)
{
    if (!shapes[threadIdx.x])
        shapes[threadIdx.x] = new square;
    areas[threadIdx.x] = shapes[threadIdx.x]->area();
}

KERNEL diagnostics(const float *data, int n)
{
    assert(n > 0);
    printf("thread %u has %f\n", threadIdx.x, data[threadIdx.x]);
    if (n == 13)
        __trap();
    if (n == 14)
        __brkpt();
}

KERNEL spin_lock(int *lock, volatile int *counter, int n)
{
    while (atomicCAS(lock, 0, 1) != 0)
        ;
    int *scratch = static_cast<int *>(alloca(n));
    scratch[*counter] = n;
    *counter = *counter + scratch[threadIdx.x];
    atomicExch(lock, 0);
}

// Too few registers, so that values spill to local memory.
KERNEL __maxnreg__(24) spills(double *data, int rounds)
{
    double state[24];
    for (int i = 0; i < 24; i++)
        state[i] = data[threadIdx.x + 32 * i];
    while (rounds-- > 0)
        for (int i = 0; i < 24; i++)
            state[i] = state[i] * state[(i + 5) % 24] + 1;
    for (int i = 0; i < 24; i++)
        data[threadIdx.x + 32 * i] = state[i];
}
