// What the corpus kernels share. They are compiled and read, never run.
#pragma once
#include <cstdint>

#define KERNEL extern "C" __global__ void
#define INLINE static __device__ __forceinline__

INLINE unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Applies `op` to operands from registers, parameters, warp-uniform values and
// literals, in each position, because each mix has an encoding of its own.
template <typename T, typename Op> INLINE void in_every_position(T *data, T parameter, Op op)
{
    T *mine = data + 32 * thread_index();
    const T a = mine[0];
    const T b = mine[1];
    const T c = mine[2];
    const T uniform = T(blockIdx.y * 3 + blockIdx.z);
    mine[3] = op(a, b, c);
    mine[4] = op(a, parameter, c);
    mine[5] = op(a, b, parameter);
    mine[6] = op(parameter, b, c);
    mine[7] = op(a, T(13), c);
    mine[8] = op(a, b, T(21));
    mine[9] = op(T(7), b, c);
    mine[10] = op(a, uniform, c);
    mine[11] = op(a, b, uniform);
    mine[12] = op(uniform, parameter, T(5));
}

// A kernel that evaluates an expression of a, b and c in every position.
#define EXPRESSION(name, T, expression)                                                    \
    KERNEL name(T *data, T parameter)                                                      \
    {                                                                                      \
        in_every_position(data, parameter, [](T a, T b, T c) -> T { return expression; }); \
    }

// One PTX instruction of three operands, as an expression. K is the constraint letter of T.
#define PTX3(T, K, instruction)                                                 \
    [&] {                                                                       \
        T result;                                                               \
        asm(instruction " %0, %1, %2, %3;" : "=" K(result) : K(a), K(b), K(c)); \
        return result;                                                          \
    }()
#define PTX2(T, K, instruction)                                       \
    [&] {                                                             \
        T result;                                                     \
        asm(instruction " %0, %1, %2;" : "=" K(result) : K(a), K(b)); \
        return result;                                                \
    }()
#define PTX1(T, K, instruction)                             \
    [&] {                                                   \
        T result;                                           \
        asm(instruction " %0, %1;" : "=" K(result) : K(a)); \
        return result;                                      \
    }()
