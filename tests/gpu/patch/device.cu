// The device functions of the tests' tools.
#include <stdarg.h>

#include <rtfit/gpu_device.h>

#define CALLED extern "C" __device__ __noinline__

typedef unsigned long long counter;

CALLED void count_threads(counter *count)
{
    atomicAdd(count, 1);
}

__device__ __noinline__ unsigned through_the_stack(unsigned seed)
{
    volatile unsigned words[4];

    for (unsigned i = 0; i < 4; i++)
        words[i] = seed + i;
    return words[seed & 3];
}

// Diverges, calls, and uses the stack and a convergence barrier.
CALLED void churn(counter *count)
{
    unsigned value = threadIdx.x;

    if (value % 3 == 1)
        value = through_the_stack(value);
    if (value != ~0U)
        atomicAdd(count, 1);
}

// More registers at once than the 24 that every function has.
CALLED void crowd(volatile unsigned *words)
{
    unsigned held[40];

#pragma unroll
    for (int i = 0; i < 40; i++)
        held[i] = words[i];
#pragma unroll
    for (int i = 0; i < 40; i++)
        words[i] = held[39 - i];
}

CALLED void keep_state(rtfit_thread_state *)
{
}

CALLED void multiply(rtfit_thread_state *state, unsigned result, unsigned a, unsigned b)
{
    state->registers[result] = state->registers[a] * state->registers[b];
}

CALLED void flip_predicate(rtfit_thread_state *state, unsigned number)
{
    state->predicates ^= 1U << number;
}

CALLED void set_uniform_predicate(rtfit_thread_state *state, unsigned number, unsigned value)
{
    state->uniform_predicates = (state->uniform_predicates & ~(1U << number)) | value << number;
}

// Each pair is a 32-bit value and a 64-bit one.
CALLED void store_pairs(counter *out, unsigned pairs, ...)
{
    va_list values;

    va_start(values, pairs);
    for (unsigned i = 0; i < pairs; i++) {
        out[2 * (threadIdx.x * pairs + i)] = va_arg(values, unsigned);
        out[2 * (threadIdx.x * pairs + i) + 1] = va_arg(values, counter);
    }
    va_end(values);
}

CALLED void add_to_uniform(rtfit_thread_state *state, unsigned number, unsigned added)
{
    state->uniform_registers[number] += added;
}

// Too many for the registers, in an order that leaves holes in them and on the stack.
CALLED void store_values(counter *out, unsigned guard, counter address, unsigned predicate,
                         unsigned predicates, counter launch, unsigned data, counter literal64,
                         unsigned literal32, counter second64, unsigned constant, unsigned uniform,
                         unsigned uniform_predicate, unsigned uniform_predicates)
{
    const counter values[] = {guard,   address,           predicate,         predicates, launch,
                              data,    literal64,         literal32,         second64,   constant,
                              uniform, uniform_predicate, uniform_predicates};

#pragma unroll
    for (int i = 0; i < 13; i++)
        out[threadIdx.x * 13 + i] = values[i];
}

__device__ unsigned variable;

CALLED void use_variable()
{
    variable++;
}

CALLED unsigned recurse(unsigned depth)
{
    return depth < 2 ? depth : recurse(depth - 1) * recurse(depth - 2) + 1;
}
