#include "inject/gpu-runtime/linked.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "inject/gpu-runtime/call.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"

#if defined(__x86_64__)
#define RELOCATION_OF_CALL R_X86_64_JUMP_SLOT
#define RELOCATION_OF_ADDRESS R_X86_64_GLOB_DAT
#else
#define RELOCATION_OF_CALL R_AARCH64_JUMP_SLOT
#define RELOCATION_OF_ADDRESS R_AARCH64_GLOB_DAT
#endif

struct object {
    char *path;
    /* The pages that the dynamic linker has made read-only, from the object's base. */
    uintptr_t sealed_start;
    uintptr_t sealed_end;
    const struct link_map *map;
};

struct objects {
    ARRAY_OF(struct object) list;
    struct rtfit_error failure;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

static int list_object(struct dl_phdr_info *info, size_t size, void *user)
{
    struct objects *objects = user;
    struct object object = {strdup(info->dlpi_name)};

    (void)size;
    for (const Elf64_Phdr *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        if (at->p_type == PT_GNU_RELRO) {
            object.sealed_start = page_of(at->p_vaddr);
            object.sealed_end = page_of(at->p_vaddr + at->p_memsz);
        }
    }
    if ((object.path || FAIL_NO_MEMORY(&objects->failure)) &&
        ARRAY_PUSH(&objects->list, object, &objects->failure))
        return 0;
    free(object.path);
    return 1;
}

static uintptr_t dynamic_value(const struct link_map *map, int64_t tag)
{
    const Elf64_Dyn *entry = map->l_ld;

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The dynamic linker adds the base to these only where it can write them. */
static const void *dynamic_table(const struct link_map *map, int64_t tag)
{
    uintptr_t address = dynamic_value(map, tag);

    return (const void *)(address < map->l_addr ? address + map->l_addr : address);
}

static void redirect(const struct object *object, uintptr_t offset, const char *name)
{
    void *real = driver_find(name);
    void *first = real ? host.dlsym(RTLD_DEFAULT, name) : NULL;
    uintptr_t slot = object->map->l_addr + offset;
    bool sealed = offset >= object->sealed_start && offset < object->sealed_end;

    /* The hooks, or something else, stand before the driver. */
    if (!real || (first && first != real))
        return;
    runtime_lock();
    if (sealed && mprotect((void *)page_of(slot), 1, PROT_READ | PROT_WRITE) != 0) {
        journal_warn("the tool does not see linked calls of %s: %s", name, strerror(errno));
    } else {
        __atomic_store_n((void **)slot, call_wrap(name, real, false), __ATOMIC_RELEASE);
        if (sealed)
            mprotect((void *)page_of(slot), 1, PROT_READ);
    }
    runtime_unlock();
}

static void redirect_table(const struct object *object, int64_t table_tag, int64_t size_tag)
{
    const Elf64_Rela *relocations = dynamic_table(object->map, table_tag);
    const Elf64_Sym *symbols = dynamic_table(object->map, DT_SYMTAB);
    const char *names = dynamic_table(object->map, DT_STRTAB);
    size_t count = dynamic_value(object->map, size_tag) / sizeof(*relocations);

    for (size_t i = 0; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];

        if ((type == RELOCATION_OF_CALL || type == RELOCATION_OF_ADDRESS) &&
            symbol->st_shndx == SHN_UNDEF && is_driver_name(names + symbol->st_name))
            redirect(object, relocations[i].r_offset, names + symbol->st_name);
    }
}

/* Opening it waits until it is relocated, and keeps it loaded. */
static void redirect_object(struct object *object)
{
    void *handle = dlopen(object->path[0] ? object->path : NULL, RTLD_LAZY | RTLD_NOLOAD);

    if (!handle)
        return;
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&object->map) == 0) {
        redirect_table(object, DT_JMPREL, DT_PLTRELSZ);
        redirect_table(object, DT_RELA, DT_RELASZ);
    }
    dlclose(handle);
}

void linked_calls_follow(void)
{
    static unsigned long long followed_loads;
    const struct rtfit_tool *tool = &runtime.file.tool;
    struct objects objects = {0};
    unsigned long long loads = 0;

    if (!tool->driver_call_entry && !tool->driver_call_exit)
        return;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == followed_loads)
        return;
    followed_loads = loads;
    runtime_unlock();
    dl_iterate_phdr(list_object, &objects);
    for (size_t i = 0; i < objects.list.count; i++) {
        redirect_object(&objects.list.items[i]);
        free(objects.list.items[i].path);
    }
    free(objects.list.items);
    /* The program must not read our failures as its own. */
    dlerror();
    runtime_lock();
    if (objects.failure.message[0])
        journal_warn("the tool does not see some linked calls: %s", objects.failure.message);
}
