/* Intercepts dlsym, to wrap what it finds, and dlopen and dlclose, to know what is loaded. */
#include <dlfcn.h>

#include "inject/hooks/hook.h"
#include "inject/hooks/layer.h"
#include "inject/hooks/libraries.h"

/*
 * dlsym and dlopen take RTLD_NEXT, the scope and the search path from their return address, so a
 * wrapper in C would change their answers. These exports ask `chooser` for a function and jump to
 * it with the caller's two arguments and return address untouched.
 */
#if defined(__x86_64__)
#define JUMP_TO_CHOICE(chooser)                                    \
    "endbr64\n"                                                    \
    "push %rdi; push %rsi; push %rsi; .cfi_adjust_cfa_offset 24\n" \
    "call " chooser "\n"                                           \
    "pop %rsi; pop %rsi; pop %rdi; .cfi_adjust_cfa_offset -24\n"   \
    "jmp *%rax\n"
#else
#define JUMP_TO_CHOICE(chooser)                           \
    "hint 34\n" /* bti c */                               \
    "stp x0, x1, [sp, -32]!; .cfi_adjust_cfa_offset 32\n" \
    "str x30, [sp, 16]; .cfi_rel_offset x30, 16\n"        \
    "bl " chooser "\n"                                    \
    "mov x16, x0; ldr x30, [sp, 16]; .cfi_restore x30\n"  \
    "ldp x0, x1, [sp], 32; .cfi_adjust_cfa_offset -32\n"  \
    "br x16\n"
#endif

#define EXPORT_CHOICE(name, chooser)                                               \
    __asm__(".pushsection .text; .balign 16\n"                                     \
            ".globl " name "; .type " name ", %function\n" name ":\n"              \
            ".cfi_startproc\n" JUMP_TO_CHOICE(chooser) ".cfi_endproc\n"            \
                                                       ".size " name ", . - " name \
                                                       "; .popsection")

EXPORT_CHOICE("dlsym", "choose_dlsym");
EXPORT_CHOICE("dlopen", "choose_dlopen");

/* An export of ours is an answer only where a real function stands behind it. */
static void *dlsym_and_wrap(void *handle, const char *name)
{
    struct hook *hook = hook_find(name);
    void *found = loader_dlsym()(handle, name);

    if (hook && loader_is_ours((uintptr_t)found))
        return import_resolve(&hook->linked) ? found : loader_after_hooks(name);
    /* What comes before the hooks is the program's own, and may be a variable of that name. */
    return handle == RTLD_DEFAULT ? found : hook_wrap(hook, layer_wrap(name, found));
}

__attribute__((used)) static dlsym_function *choose_dlsym(void *handle, const char *name)
{
    struct hook *hook = hook_find(name);

    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && layer_wants(name))
        return dlsym_and_wrap;
    /* RTLD_NEXT may lead to an export of ours too, which is right unless nothing is behind it. */
    if (!hook || (handle == RTLD_NEXT && import_resolve(&hook->linked)))
        return loader_dlsym();
    return dlsym_and_wrap;
}

__attribute__((used)) static __typeof__(dlopen) *choose_dlopen(const char *path, int flags)
{
    (void)path;
    if (flags & RTLD_DEEPBIND)
        libraries_note_deep_binding();
    return NEXT(dlopen);
}

EXPORT int dlclose(void *handle)
{
    libraries_report();
    int result = NEXT(dlclose)(handle);

    loader_forget();
    return result;
}
