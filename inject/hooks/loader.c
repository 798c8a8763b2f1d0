#include "inject/hooks/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stddef.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define FIRST_GLIBC "GLIBC_2.17"
#else
#error "The hooks support x86-64 and aarch64."
#endif

/* The linker defines these. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static _Atomic uint64_t generation = 1;

uint64_t loader_generation(void)
{
    return generation;
}

void loader_forget(void)
{
    generation++;
}

bool loader_is_ours(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

dlsym_function *loader_dlsym(void)
{
    static dlsym_function *_Atomic real;

    if (!real)
        real = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return real;
}

void *loader_after_hooks(const char *name)
{
    /* dlsym goes by its return address, so this must not become a jump. */
    void *volatile function = loader_dlsym()(RTLD_NEXT, name);

    return function;
}

void *loader_next(void *_Atomic *remembered, const char *name)
{
    void *function = *remembered;

    if (!function) {
        function = loader_after_hooks(name);
        *remembered = function;
    }
    return function;
}

struct nth_object {
    size_t to_skip;
    const char *path;
};

static int take_nth_path(struct dl_phdr_info *info, size_t size, void *context)
{
    struct nth_object *nth = context;

    (void)size;
    nth->path = info->dlpi_name;
    return nth->to_skip-- == 0;
}

static void *find_in_object(const char *path, const char *name)
{
    void *handle = path[0] ? NEXT(dlopen)(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

    if (!handle)
        return NULL;
    void *function = loader_dlsym()(handle, name);

    NEXT(dlclose)(handle);
    return loader_is_ours((uintptr_t)function) ? NULL : function;
}

/*
 * RTLD_NEXT does not reach a library that a plug-in brought in with RTLD_LOCAL. The objects are
 * taken one walk at a time, because dlopen inside dl_iterate_phdr can deadlock.
 */
static void *find_anywhere(const char *name)
{
    void *function = loader_after_hooks(name);

    for (size_t index = 0; !function; index++) {
        struct nth_object nth = {.to_skip = index};

        if (!dl_iterate_phdr(take_nth_path, &nth))
            break;
        function = find_in_object(nth.path, name);
    }
    return function;
}

void *import_resolve(struct import *import)
{
    uint64_t now = generation;

    if (import->generation == now)
        return import->function;
    int saved_errno = errno;
    void *function = find_anywhere(import->name);

    /* The program must not read our failures as its own. */
    dlerror();
    errno = saved_errno;
    if (function) {
        import->function = function;
        import->generation = now;
    }
    return function;
}

struct object_search {
    uintptr_t address;
    struct loaded_object *object;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct object_search *search = context;
    struct loaded_object object = {info->dlpi_name, info->dlpi_addr, .start = UINTPTR_MAX};

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_GNU_EH_FRAME)
            object.unwind_index = (const uint8_t *)start;
        if (segment->p_type == PT_LOAD && start < object.start)
            object.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > object.end)
            object.end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
            object.is_constant = !(segment->p_flags & PF_W);
    }
    *search->object = object;
    return search->address >= object.start && search->address < object.end;
}

bool loader_find_object(uintptr_t address, struct loaded_object *object)
{
    return dl_iterate_phdr(match_object, &(struct object_search){address, object});
}
