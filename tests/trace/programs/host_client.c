/* Holds known amounts of each kind of host memory. */
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

#define BLOCK_BYTES (64 * MIB)

static char *map(size_t bytes, int flags, int fd)
{
    char *block =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

    REQUIRE(block != MAP_FAILED);
    return block;
}

static char *touched(int flags)
{
    return memset(map(BLOCK_BYTES, flags, -1), 1, BLOCK_BYTES);
}

static void read_pages(const volatile char *block, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 4096)
        (void)block[at];
}

static void wait_for_children(void)
{
    while (wait(NULL) > 0)
        ;
}

static void heap(void)
{
    touched(MAP_PRIVATE);
    map(8 * BLOCK_BYTES, MAP_PRIVATE | MAP_NORESERVE, -1);
    linger();
}

static void brief(void)
{
    munmap(touched(MAP_PRIVATE), BLOCK_BYTES);
}

static void brief_and_late(void)
{
    linger();
    brief();
    linger();
}

static void *fill_stack(void *unused)
{
    volatile char room[4 * MIB];

    for (size_t at = 0; at < sizeof(room); at += 4096)
        room[at] = 1;
    await_census();
    return unused;
}

/* The first thread ends early, which empties the process's own files in /proc. */
static void stacks(void)
{
    pthread_t thread;

    for (int i = 0; i < 4; i++)
        SUCCEEDS(pthread_create(&thread, NULL, fill_stack, NULL));
    pthread_exit(NULL);
}

static void inherited(void)
{
    touched(MAP_PRIVATE);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            linger();
            _exit(0);
        }
    }
    wait_for_children();
}

static void copied(void)
{
    char *block = touched(MAP_PRIVATE);

    if (fork() == 0) {
        memset(block, 2, BLOCK_BYTES);
        _exit(0);
    }
    wait_for_children();
}

static void orphaned(void)
{
    touched(MAP_PRIVATE);
    if (fork() == 0) {
        usleep(20 * 1000);
        touched(MAP_PRIVATE);
    }
}

static void spawning(void)
{
    char *const argv[] = {"true", NULL};

    touched(MAP_PRIVATE);
    for (int i = 0; i < 300; i++) {
        SUCCEEDS(posix_spawnp(NULL, argv[0], NULL, NULL, argv, environ));
        wait_for_children();
    }
}

/* Three processes read the same half of a block that is twice the size. */
static void shared(void)
{
    char *block = memset(map(2 * BLOCK_BYTES, MAP_SHARED, -1), 1, BLOCK_BYTES);

    if (fork() != 0)
        fork();
    read_pages(block, BLOCK_BYTES);
    await_census();
    wait_for_children();
}

static void unmapped_memfd(void)
{
    int fd = memfd_create("frames", 0);

    SUCCEEDS(posix_fallocate(fd, 0, BLOCK_BYTES));
    read_pages(map(MIB, MAP_SHARED, dup(fd)), MIB);
    await_census();
}

static void mapped_file(void)
{
    read_pages(map(BLOCK_BYTES, MAP_PRIVATE, open("weights", O_RDONLY)), BLOCK_BYTES);
    await_census();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(heap),      SCENARIO(brief),          SCENARIO(brief_and_late), SCENARIO(stacks),
        SCENARIO(inherited), SCENARIO(copied),         SCENARIO(orphaned),       SCENARIO(spawning),
        SCENARIO(shared),    SCENARIO(unmapped_memfd), SCENARIO(mapped_file),    {0},
    };

    return run_scenario(scenarios, argv[argc > 0]);
}
