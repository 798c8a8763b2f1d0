#include "target/apply/registers.h"

#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static sigjmp_buf after_bus_error;

static void on_bus_error(int signal)
{
    siglongjmp(after_bus_error, signal);
}

static bool try_access(volatile uint32_t *volatile word, volatile bool writes,
                       uint32_t *volatile value)
{
    if (sigsetjmp(after_bus_error, 1) != 0)
        return false;
    if (writes)
        *word = *value;
    else
        *value = *word;
    return true;
}

static bool access_register(const char *device, uint64_t address, bool writes, uint32_t *value,
                            struct rtfit_error *error)
{
    struct sigaction action = {.sa_handler = on_bus_error};
    struct sigaction earlier;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t offset = address % page_bytes;

    if (address % sizeof(uint32_t) != 0 || address > INT64_MAX)
        return FAIL(error, "no register can be at 0x%" PRIx64 "; correct the address", address);
    /* O_SYNC makes the mapping uncached. */
    int fd = open(device, (writes ? O_RDWR : O_RDONLY) | O_SYNC | O_CLOEXEC);

    if (fd < 0)
        return FAIL_ERRNO(error, "cannot open %s, which needs root and CONFIG_DEVMEM", device);
    char *page = mmap(NULL, page_bytes, writes ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, fd,
                      (off_t)(address - offset));

    if (page == MAP_FAILED)
        error_set(error, errno, "cannot map 0x%" PRIx64 " of %s (see CONFIG_STRICT_DEVMEM)",
                  address, device);
    close(fd);
    if (page == MAP_FAILED)
        return false;
    sigaction(SIGBUS, &action, &earlier);
    bool ok = try_access((volatile uint32_t *)(page + offset), writes, value);

    sigaction(SIGBUS, &earlier, NULL);
    munmap(page, page_bytes);
    return ok || FAIL(error,
                      "a bus error came from the register at 0x%" PRIx64 "; its device may be "
                      "powered down, for secure firmware only, or not on this chip",
                      address);
}

bool register_read(const char *device, uint64_t address, uint32_t *value, struct rtfit_error *error)
{
    return access_register(device, address, false, value, error);
}

bool register_update(const char *device, uint64_t address, uint32_t mask, uint32_t value,
                     bool *untouched, struct rtfit_error *error)
{
    uint32_t bits = 0;

    *untouched = true;
    if (!register_read(device, address, &bits, error))
        return false;
    bits = (bits & ~mask) | (value & mask);
    return access_register(device, address, true, &bits, error);
}
