/* Finding the real functions, and knowing when what was found may have gone. */
#ifndef HOOKS_LOADER_H
#define HOOKS_LOADER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* A function of a GPU library, wherever in the process that was loaded. */
struct import {
    const char *name;
    void *_Atomic function;
    _Atomic uint64_t generation;
};

/* The real `name`, with its own type, or NULL. Each use remembers what it found. */
#define IMPORT(name)                                        \
    __extension__({                                         \
        static struct import name##_import = {#name};       \
        (__typeof__(name) *)import_resolve(&name##_import); \
    })

/* The same for a function of libc, or of whatever else comes after the hooks. */
#define NEXT(name)                                            \
    __extension__({                                           \
        static void *_Atomic name##_next;                     \
        (__typeof__(name) *)loader_next(&name##_next, #name); \
    })

void *import_resolve(struct import *import);
void *loader_next(void *_Atomic *remembered, const char *name);

/* The dynamic linker's own dlsym. */
typedef void *dlsym_function(void *handle, const char *name);
dlsym_function *loader_dlsym(void);
/* What the program would have found in the global scope, were the hooks not in it. */
void *loader_after_hooks(const char *name);

/* Never 0. It changes when addresses may have changed their meaning: after dlclose and fork. */
uint64_t loader_generation(void);
void loader_forget(void);

/* Whether the address is in the hooks' own code. */
bool loader_is_ours(uintptr_t address);

struct loaded_object {
    /* Empty for the main program. */
    const char *path;
    uintptr_t bias;
    uintptr_t start;
    uintptr_t end;
    /* .eh_frame_hdr, or NULL. */
    const uint8_t *unwind_index;
    /* The address that was asked for lies in a segment that cannot be written. */
    bool is_constant;
};

bool loader_find_object(uintptr_t address, struct loaded_object *object);

#endif
