/*
 * lost-time FILE: reads the clock for a quarter of a second, and appends to FILE the percentage of
 * that time in which it did not run. It takes a page fault every 100 us, so that counters move.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#define DURATION_NS 250000000
#define FAULT_EVERY_NS 100000
#define PAGE_BYTES 4096
/* One turn of the loop is a tenth of this. */
#define MIN_GAP_NS 400

static long now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char **argv)
{
    volatile char *page = mmap(NULL, (DURATION_NS / FAULT_EVERY_NS + 1) * (size_t)PAGE_BYTES,
                               PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FILE *out = argc == 2 && page != MAP_FAILED ? fopen(argv[1], "a") : NULL;
    long start_ns = now_ns();
    long last_ns = start_ns;
    long fault_ns = start_ns;
    long lost_ns = 0;

    if (!out)
        return 2;
    while (last_ns < start_ns + DURATION_NS) {
        if (last_ns >= fault_ns) {
            (void)*page;
            page += PAGE_BYTES;
            fault_ns += FAULT_EVERY_NS;
        }
        long time_ns = now_ns();

        if (time_ns - last_ns > MIN_GAP_NS)
            lost_ns += time_ns - last_ns;
        last_ns = time_ns;
    }
    fprintf(out, "%f\n", 100.0 * (double)lost_ns / (double)(last_ns - start_ns));
    return fclose(out) != 0;
}
