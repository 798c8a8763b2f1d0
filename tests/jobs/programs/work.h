/* A known amount of work: one page fault, and one cache miss at least, for each page. */
#ifndef JOBS_PROGRAMS_WORK_H
#define JOBS_PROGRAMS_WORK_H

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline long cpu_time_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Then it spins for `spin_ms` of its own CPU time. The pages stay, so none is ever in a cache. */
static inline void work(long pages, long spin_ms)
{
    long page_bytes = sysconf(_SC_PAGESIZE);

    if (pages > 0) {
        size_t bytes = (size_t)(pages * page_bytes);
        char *memory =
            (char *)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (memory == MAP_FAILED)
            abort();
        madvise(memory, bytes, MADV_NOHUGEPAGE);
        for (long i = 0; i < pages; i++)
            ((volatile char *)memory)[i * page_bytes] = 1;
    }
    for (long end_us = spin_ms > 0 ? cpu_time_us() + spin_ms * 1000 : 0;
         end_us && cpu_time_us() < end_us;)
        continue;
}

#endif
