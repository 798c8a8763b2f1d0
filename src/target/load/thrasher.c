/*
 * It is a process of its own, so that its buffers are in neither rtfit's memory nor that of the
 * programs that rtfit forks.
 */
#include "target/load/thrasher.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "target/load/generator.h"
#include "target/machine.h"

/* What a core keeps whatever its neighbours do: its first level, for code and data together. */
#define PRIVATE_CACHE_BYTES (UINT64_C(64) << 10)
#define PRIVATE_CACHE_WAYS 8

/* Tells the parent of a failure, or with an empty message that it runs. */
static _Noreturn void thrash(const cpu_set_t *cpus, uint64_t buffer_bytes, pid_t parent, int fd)
{
    struct load_order once_round = {LOAD_WRITE, .total_bytes = buffer_bytes};
    struct rtfit_error error = {0};
    struct generators generators;

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    bool ok = generators_open(&generators, cpus, buffer_bytes, NULL, &error);

    for (size_t i = 0; ok && i < generators.count; i++)
        ok = generator_start(&generators.items[i], once_round, &error);
    for (size_t i = 0; ok && i < generators.count; i++) {
        generator_wait(&generators.items[i]);
        ok = generator_start(&generators.items[i], (struct load_order){LOAD_WRITE}, &error);
    }
    if (write(fd, &error, sizeof(error)) == sizeof(error) && ok)
        generator_wait(generators.items);
    _exit(1);
}

static bool start_process(struct thrasher *thrasher, const cpu_set_t *cpus, uint64_t buffer_bytes,
                          struct rtfit_error *error)
{
    pid_t parent = getpid();
    int fds[2];

    if (pipe2(fds, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make a pipe");
    pid_t pid = fork();

    if (pid == 0)
        thrash(cpus, buffer_bytes, parent, fds[1]);
    bool ok = pid > 0 || FAIL_ERRNO(error, "cannot create a process");

    close(fds[1]);
    thrasher->pid = ok ? pid : 0;
    ok = ok && (TEMP_FAILURE_RETRY(read(fds[0], error, sizeof(*error))) == sizeof(*error) ||
                FAIL(error, "it was killed as it started, perhaps for lack of memory"));
    close(fds[0]);
    return (ok && !*error->message) || FAIL_AT(error, "the cache thrasher");
}

/* Those that are not the program's, and share its cache if the kernel says which do. */
static bool choose_cpus(const struct placement *placement, cpu_set_t *cpus,
                        struct rtfit_error *error)
{
    const cpu_set_t *measured = &placement->measured;
    cpu_set_t sharing;

    CPU_ZERO(cpus);
    for (int cpu = cpus_next(measured, -1); cpu >= 0; cpu = cpus_next(measured, cpu)) {
        struct last_cache cache = last_cache_of(cpu);

        CPU_AND(&sharing, &placement->own, cache.bytes > 0 ? &cache.cpus : &placement->own);
        if (placement->shared || CPU_COUNT(&sharing) == 0)
            return FAIL(error,
                        "--beside needs a free CPU that shares its last-level cache with CPU %d; "
                        "leave one out of --cpu. If none shares it, the board has "
                        "'partitioned_cache: true'",
                        cpu);
        CPU_OR(cpus, cpus, &sharing);
    }
    return true;
}

/*
 * A real thrasher has no right speed beside an emulated program. The model's is the worst one: it
 * evicts every line as soon as the core's own cache lets go of it.
 */
static bool thrash_model(struct thrasher *thrasher, struct cache_geometry *cache,
                         struct rtfit_error *error)
{
    if (cache->size_bytes <= PRIVATE_CACHE_BYTES ||
        cache->line_bytes > PRIVATE_CACHE_BYTES / PRIVATE_CACHE_WAYS)
        return FAIL(error,
                    "--beside leaves the program a cache of %s, so it would evict nothing "
                    "from this one; give a larger --cache, with ordinary lines",
                    format_bytes(PRIVATE_CACHE_BYTES).text);
    snprintf(thrasher->description, sizeof(thrasher->description),
             "the cache model's thrasher, which leaves %s of %s",
             format_bytes(PRIVATE_CACHE_BYTES).text, format_bytes(cache->size_bytes).text);
    cache->size_bytes = PRIVATE_CACHE_BYTES;
    cache->ways = PRIVATE_CACHE_WAYS;
    return true;
}

bool thrasher_start(struct thrasher *thrasher, struct counter *counter,
                    const struct placement *placement, struct rtfit_error *error)
{
    uint64_t buffer_bytes = load_default_bytes(cpus_next(&placement->measured, -1));
    cpu_set_t cpus;

    if (!counter->kind)
        return FAIL(error, "--beside shows in the CPU's traffic, so it needs an --event for that");
    if (counter->system_wide)
        return FAIL(error,
                    "%s counts the whole machine, and would count the thrasher of --beside; use "
                    "an event of the CPU",
                    counter->source.read_event);
    if (counter->kind == &model_counter_kind)
        return thrash_model(thrasher, &counter->cache, error);
    if (!choose_cpus(placement, &cpus, error))
        return false;
    snprintf(thrasher->description, sizeof(thrasher->description),
             "a thrasher writing %.16s on CPU %s", format_bytes(buffer_bytes).text,
             cpus_format(&cpus).text);
    return start_process(thrasher, &cpus, buffer_bytes, error);
}

bool thrasher_check(const struct thrasher *thrasher, struct rtfit_error *error)
{
    siginfo_t change = {0};

    if (thrasher->pid > 0)
        waitid(P_PID, (id_t)thrasher->pid, &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
    return change.si_pid == 0 ||
           FAIL(error, "the cache thrasher was ended or stopped, so the run was not beside it");
}

void thrasher_stop(struct thrasher *thrasher)
{
    if (thrasher->pid > 0) {
        kill(thrasher->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(thrasher->pid, NULL, 0));
    }
    thrasher->pid = 0;
}
