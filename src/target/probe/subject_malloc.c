/* The process's malloc, whichever library supplies it, read through that library's statistics. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "target/probe/library.h"
#include "target/probe/mappings.h"
#include "target/probe/subject.h"

/* glibc's struct mallinfo2, which the headers of the older boards lack. */
struct glibc_statistics {
    size_t arena;
    size_t chunk_counts[3];
    size_t mapped;
    size_t others[5];
};

static int (*mallctl)(const char *name, void *old, size_t *old_size, void *fresh, size_t size);
static void (*mi_process_info)(size_t *elapsed, size_t *user, size_t *system, size_t *resident,
                               size_t *peak_resident, size_t *committed, size_t *peak_committed,
                               size_t *faults);
static int (*tcmalloc_property)(const char *name, size_t *value);
static struct glibc_statistics (*glibc_mallinfo2)(void);

static bool read_jemalloc(uint64_t *bytes, struct rtfit_error *error)
{
    uint64_t epoch = 1;
    size_t active;
    size_t size = sizeof(active);

    /* The statistics are a snapshot, which writing the epoch renews. */
    if (mallctl("epoch", NULL, NULL, &epoch, sizeof(epoch)) != 0 ||
        mallctl("stats.active", &active, &size, NULL, 0) != 0)
        return FAIL(error, "this jemalloc was built without statistics");
    *bytes = active;
    return true;
}

static bool read_mimalloc(uint64_t *bytes, struct rtfit_error *error)
{
    size_t committed = 0;

    (void)error;
    mi_process_info(NULL, NULL, NULL, NULL, NULL, &committed, NULL, NULL);
    *bytes = committed;
    return true;
}

static bool read_tcmalloc(uint64_t *bytes, struct rtfit_error *error)
{
    size_t heap;

    if (!tcmalloc_property("generic.heap_size", &heap))
        return FAIL(error, "this tcmalloc has no generic.heap_size");
    *bytes = heap;
    return true;
}

static bool read_glibc(uint64_t *bytes, struct rtfit_error *error)
{
    struct glibc_statistics statistics = glibc_mallinfo2();

    (void)error;
    *bytes = statistics.arena + statistics.mapped;
    return true;
}

/* The last one needs no function, and serves any malloc. */
static const struct gauge {
    const char *description;
    const char *unseen;
    struct library_function function;
    bool (*read)(uint64_t *bytes, struct rtfit_error *error);
} gauges[] = {
    {"jemalloc's stats.active",
     "The allocator's own records, and freed pages that it has yet to purge, are not counted.",
     {"mallctl", &mallctl},
     read_jemalloc},
    {"mimalloc's committed bytes", "", {"mi_process_info", &mi_process_info}, read_mimalloc},
    {"tcmalloc's generic.heap_size",
     "The allocator's own records are not counted.",
     {"MallocExtension_GetNumericProperty", &tcmalloc_property},
     read_tcmalloc},
    {"mallinfo2's arena and hblkhd", "", {"mallinfo2", &glibc_mallinfo2}, read_glibc},
    {MAPPINGS_GAUGE, "", {NULL, NULL}, mappings_writable_bytes},
};

static const struct gauge *gauge;

/* The file that defines the name for this process, or "". */
static const char *library_of(const char *name)
{
    Dl_info found;
    void *address = dlsym(RTLD_DEFAULT, name);

    return address && dladdr(address, &found) ? found.dli_fname : "";
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* `preloaded` is the library that the parent put in LD_PRELOAD, where a failure only warns. */
static bool open_malloc(const char *preloaded, struct subject_facts *facts,
                        struct rtfit_error *error)
{
    const char *library = library_of("malloc");

    if (preloaded && strcmp(last_name(preloaded), last_name(library)) != 0) {
        if (!library_load(preloaded, NULL, 0, error))
            return false;
        return FAIL(error, "%s does not replace malloc", preloaded);
    }
    /* Another library's statistics, such as glibc's under a preload, would stand still. */
    gauge = gauges;
    while (gauge->function.name && strcmp(library_of(gauge->function.name), library) != 0)
        gauge++;
    if (gauge->function.name)
        library_find(RTLD_DEFAULT, gauge->function.name, gauge->function.pointer);
    snprintf(facts->name, sizeof(facts->name), "%s", last_name(library));
    subject_set_gauge(facts, gauge->description, gauge->unseen);
    facts->shares_dram = ANSWER_YES;
    return gauge->function.name || mappings_set_origin(error);
}

static bool allocate(struct trial_call *call, struct rtfit_error *error)
{
    call->address = (uintptr_t)malloc(call->bytes);
    return call->address != 0 || FAIL(error, "malloc returned NULL");
}

static bool release(const struct trial_call *allocation, struct rtfit_error *error)
{
    (void)error;
    free((void *)(uintptr_t)allocation->address);
    return true;
}

static bool read_reserved(uint64_t *bytes, struct rtfit_error *error)
{
    return gauge->read(bytes, error);
}

const struct subject malloc_subject = {"malloc", open_malloc, {allocate, release, read_reserved}};
