/* empty-jobs COUNT FILE: writes to FILE the mean nanoseconds of an empty job, in each round. */
#include <rtfit/job.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 21

static __attribute__((noinline)) void empty_job(void)
{
    rtfit_job_begin();
    __asm__ volatile("" ::: "memory");
    rtfit_job_end();
}

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    FILE *out = count > 0 ? fopen(argv[2], "w") : NULL;

    if (!out)
        return 2;
    for (int round = 0; round < ROUNDS; round++) {
        double start_ns = now_ns();

        for (long i = 0; i < count; i++)
            empty_job();
        fprintf(out, "%f\n", (now_ns() - start_ns) / (double)count);
    }
    return fclose(out) != 0;
}
