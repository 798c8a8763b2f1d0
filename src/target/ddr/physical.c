#include "target/ddr/physical.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool physical_open(struct physical_memory *memory, const char *path, struct rtfit_error *error)
{
    /* O_SYNC makes its mappings uncached. */
    int fd = open(path, O_RDWR | O_SYNC | O_CLOEXEC);

    *memory = (struct physical_memory){fd < 0 ? NULL : path, fd};
    if (fd < 0) {
        error_set(error, errno, "cannot open %s", path);
        error_append(error, "; physical memory needs root and CONFIG_DEVMEM");
        return false;
    }
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           FAIL(error, "another rtfit is sampling through %s, and the counters serve one at a time",
                path);
}

bool physical_map(struct physical_memory *memory, uint64_t address, uint64_t bytes, void **window,
                  struct rtfit_error *error)
{
    uint64_t offset = address % (uint64_t)sysconf(_SC_PAGESIZE);
    struct stat status;

    if (fstat(memory->fd, &status) == 0 && S_ISREG(status.st_mode) &&
        address + bytes > (uint64_t)status.st_size)
        return FAIL(error, "%s ends before 0x%" PRIx64 "; check the address", memory->path,
                    address + bytes);
    char *start = mmap(NULL, offset + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory->fd,
                       (off_t)(address - offset));

    if (start == MAP_FAILED) {
        error_set(error, errno, "cannot map 0x%" PRIx64 " of %s", address, memory->path);
        error_append(error, "; CONFIG_STRICT_DEVMEM refuses memory that Linux itself uses");
        return false;
    }
    memory->windows[memory->window_count].start = start;
    memory->windows[memory->window_count++].bytes = offset + bytes;
    *window = start + offset;
    return true;
}

void physical_close(struct physical_memory *memory)
{
    for (size_t i = 0; i < memory->window_count; i++)
        munmap(memory->windows[i].start, memory->windows[i].bytes);
    /* A process that was forked meanwhile has the descriptor too, and would keep the lock. */
    if (memory->path) {
        flock(memory->fd, LOCK_UN);
        close(memory->fd);
    }
    *memory = (struct physical_memory){0};
}
