/*
 * Work whose counts are known, for the counters and the regulator. Commands run in turn:
 *
 *   faults PAGES                  one page fault for each page
 *   threads FRAMES THREADS PAGES  in each frame, new threads that each do `faults`
 *   read MIB, write MIB           one access to each 64-byte line of a fresh buffer
 *   reread PASSES                 reads each line of one 256 KiB buffer, that many times
 *   move CPU                      changes its own affinity
 *   priority N                    takes that SCHED_FIFO priority
 *   spin MS                       that much CPU time
 *   await                         waits for a byte on its standard input
 *   signals                       exits with 3 if a SIGCONT has come
 *
 * At the end it prints its own run time, since any `await`, in nanoseconds.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 64
#define LINE_BYTES 64

static volatile sig_atomic_t continued;

static long read_clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void touch(size_t bytes, size_t stride, int writes)
{
    char *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (buffer == MAP_FAILED)
        exit(2);
    madvise(buffer, bytes, MADV_NOHUGEPAGE);
    for (volatile char *byte = buffer; byte < buffer + bytes; byte += stride) {
        if (writes)
            *byte = 1;
        else if (*byte)
            exit(2);
    }
    munmap(buffer, bytes);
}

static void reread(size_t passes)
{
    static volatile char buffer[256 << 10];

    for (size_t at = 0; at < passes * sizeof(buffer); at += LINE_BYTES)
        (void)buffer[at % sizeof(buffer)];
}

static void *fault(void *pages)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

    touch(*(size_t *)pages * page_bytes, page_bytes, 1);
    return NULL;
}

static void run_frames(size_t frames, size_t thread_count, size_t pages)
{
    pthread_t threads[MAX_THREADS];

    for (size_t frame = 0; frame < frames && thread_count <= MAX_THREADS; frame++) {
        for (size_t i = 0; i < thread_count; i++) {
            if (pthread_create(&threads[i], NULL, fault, &pages) != 0)
                exit(2);
        }
        for (size_t i = 0; i < thread_count; i++)
            pthread_join(threads[i], NULL);
    }
}

static void move_to(size_t cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0)
        exit(2);
}

static void take_priority(size_t priority)
{
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){(int)priority}) != 0)
        exit(2);
}

static void spin(size_t ms)
{
    long end_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + (long)ms * 1000000;

    while (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static void note_continue(int signal)
{
    continued = signal;
}

int main(int argc, char **argv)
{
    long start_ns = read_clock_ns(CLOCK_MONOTONIC);

    signal(SIGCONT, note_continue);
    for (int next = 1; next < argc;) {
        const char *command = argv[next++];
        size_t numbers[3] = {0};

        for (size_t i = 0; i < 3 && next < argc && argv[next][0] <= '9'; i++)
            numbers[i] = strtoul(argv[next++], NULL, 10);
        if (strcmp(command, "faults") == 0)
            fault(&numbers[0]);
        else if (strcmp(command, "threads") == 0)
            run_frames(numbers[0], numbers[1], numbers[2]);
        else if (strcmp(command, "read") == 0 || strcmp(command, "write") == 0)
            touch(numbers[0] << 20, LINE_BYTES, *command == 'w');
        else if (strcmp(command, "reread") == 0)
            reread(numbers[0]);
        else if (strcmp(command, "move") == 0)
            move_to(numbers[0]);
        else if (strcmp(command, "priority") == 0)
            take_priority(numbers[0]);
        else if (strcmp(command, "spin") == 0)
            spin(numbers[0]);
        else if (strcmp(command, "await") == 0)
            start_ns = getchar() == EOF ? 0 : read_clock_ns(CLOCK_MONOTONIC);
        else if (strcmp(command, "signals") != 0 || continued)
            return 3;
    }
    printf("%ld\n", read_clock_ns(CLOCK_MONOTONIC) - start_ns);
    return 0;
}
