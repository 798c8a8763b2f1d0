/*
 * The test allocator as a plug-in, set up by the environment:
 *
 *   POOLS_SEED=N    the rules of family_rules(N)
 *   POOLS_SCALE=N   every size multiplied by N, and a context of N MiB
 *   POOLS_FAULT=F   one of the faults below, from call number POOLS_FAULT_AT on
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rtfit/subject.h>

#include "pool_allocator.h"

#define SMALL_DEVICE_BYTES (UINT64_C(100) << 20)
#define HOG_STEP_BYTES (16 << 20)
#define HOG_STEPS 128
#define MAX_HANDLES 100000

static const char *fault;
static uint64_t fault_at;
static uint64_t calls;
/* With the fault "handles", the addresses behind the numbers that are handed out. */
static uint64_t addresses[MAX_HANDLES];

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 0) : otherwise;
}

static bool suffers(const char *name)
{
    return fault && calls >= fault_at && strcmp(fault, name) == 0;
}

static void hog_memory(void)
{
    static char *volatile hoard[HOG_STEPS];

    for (int i = 0; i < HOG_STEPS; i++) {
        hoard[i] = malloc(HOG_STEP_BYTES);
        if (hoard[i])
            memset(hoard[i], 1, HOG_STEP_BYTES);
    }
}

static void begin_call(void)
{
    if (suffers("crash")) {
        fputs("npu: bad descriptor\n", stderr);
        raise(SIGSEGV);
    }
    if (suffers("exit"))
        exit(0);
    if (suffers("hog"))
        hog_memory();
    if (suffers("chatter") && write(STDOUT_FILENO, "npu: call\n", 10) < 0)
        abort();
    while (suffers("hang"))
        pause();
}

__attribute__((constructor)) static void start(void)
{
    struct pool_rules rules = family_rules(setting("POOLS_SEED", 0));
    uint64_t scale = setting("POOLS_SCALE", 1);

    for (unsigned i = 0; i < rules.class_count; i++) {
        rules.class_top[i] *= scale;
        rules.pool_size[i] *= scale;
    }
    rules.granularity *= scale;
    rules.large_multiple *= scale;
    rules.context = scale << 20;
    pools_start(&rules);
    fault = getenv("POOLS_FAULT");
    fault_at = setting("POOLS_FAULT_AT", 0);
    begin_call();
}

int rtfit_subject_alloc(uint64_t bytes, uint64_t *address)
{
    calls++;
    begin_call();
    if (suffers("refuse") || (suffers("small") && pools_reserved() + bytes > SMALL_DEVICE_BYTES))
        return 12;
    *address = pools_allocate(bytes);
    if (suffers("handles")) {
        addresses[calls % MAX_HANDLES] = *address;
        *address = calls % MAX_HANDLES;
    }
    return 0;
}

int rtfit_subject_free(uint64_t address)
{
    calls++;
    begin_call();
    if (suffers("keep"))
        return 22;
    return pools_free(suffers("handles") ? addresses[address] : address) ? 0 : 1;
}

uint64_t rtfit_subject_reserved(void)
{
    if (suffers("underflow"))
        return UINT64_MAX - 4095;
    return suffers("blind") ? 0 : pools_reserved();
}
