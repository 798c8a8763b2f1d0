/* Divergence and calls. */

KERNEL divergent_loops(const unsigned *a, const void *, unsigned *out, int n)
{
    int i = thread_index();

    if (i >= n)
        return;
    unsigned value = a[i] % 60 + 1, steps = 0;

    while (value != 1) {
        value = value % 2 ? 3 * value + 1 : value / 2;
        steps++;
    }
    out[i] = steps;
}

KERNEL nested_breaks(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    int i = thread_index();
    unsigned sum = 0;

    for (unsigned row = 0; row < a[i] % 5; row++) {
        for (unsigned k = 0; k < 6; k++) {
            unsigned value = b[(row * 6 + k) * n + i];

            if (value % 16 == 0)
                goto done;
            if (value % 4 == 1)
                break;
            sum += value;
        }
        sum ^= row;
    }
    sum++;
done:
    out[i] = sum + __shfl_xor_sync(ALL_LANES, sum, 1);
}

/* The compiler would make a tree of branches of a switch this small, so the table is spelled out.
 */
KERNEL switch_table(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    int i = thread_index();

    if (i >= n)
        return;
    unsigned value = a[i];

    asm volatile("{ cases: .branchtargets one, two, three, four;"
                 "brx.idx %1, cases;"
                 "one: add.u32 %0, %0, 17; bra end;"
                 "two: ld.global.u32 %0, [%2]; bra end;"
                 "three: mul.lo.u32 %0, %0, %0; bra end;"
                 "four: brev.b32 %0, %0;"
                 "end: }"
                 : "+r"(value)
                 : "r"(value % 4), "l"(b + i));
    switch (b[i] % 6) {
    case 0:
        value += a[i + 1];
        break;
    case 1:
        value ^= b[i + 2];
        break;
    case 2:
        return;
    case 4:
        value >>= 3;
        break;
    }
    out[i] = value;
}

static __device__ __noinline__ unsigned weigh(const unsigned *values, unsigned count)
{
    unsigned sum = 0;

    for (unsigned k = 0; k < count; k++)
        sum = sum * 31 + values[k];
    return sum;
}

KERNEL device_call(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    int i = thread_index();

    if (i < n)
        out[i] = weigh(a + i, b[i] % 7) + (b[i] & 8 ? weigh(b + i, 2) : 0);
}

static __device__ __noinline__ unsigned branches(const unsigned *leaves, unsigned depth)
{
    return depth < 2 ? leaves[depth]
                     : branches(leaves, depth - 1) * 3 ^ branches(leaves, depth - 2);
}

KERNEL recursion(const unsigned *a, const unsigned *b, unsigned *out, int n)
{
    int i = thread_index();

    if (i < n)
        out[i] = branches(a + i, b[i] % 6);
}

KERNEL binary_search(const unsigned *a, const void *, unsigned *out, int n)
{
    int i = thread_index();
    unsigned low = 0, high = n;

    while (low < high) {
        unsigned middle = (low + high) / 2;

        if (a[middle] < a[n + i])
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = low;
}
