/*
 * Intercepting a GPU function however the program reaches it. A linked call arrives at an export
 * of the same name. A look-up is resolved first and what came back is then wrapped, because one
 * name can stand for several functions: one for each driver, device, layer or stream mode.
 */
#ifndef HOOKS_HOOK_H
#define HOOKS_HOOK_H

#include "inject/hooks/call.h"
#include "inject/hooks/loader.h"

#define HOOK_TARGETS 6

struct hook {
    enum allocation_api api;
    struct import linked;
    /* wrappers[i] traces a call of targets[i]. A target, once set, stays. */
    void *wrappers[HOOK_TARGETS];
    void *_Atomic targets[HOOK_TARGETS];
    /* What the GPU runtime put in place of the linked function. */
    void *_Atomic layered;
};

/* The hook of exactly this name, or NULL. */
struct hook *hook_find(const char *name);
/* What a linked call is passed on to, or NULL. */
void *hook_linked(struct hook *hook);
/* What to give a program that looked up `real`. Either argument may be NULL. */
void *hook_wrap(struct hook *hook, void *real);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists. */

#define HOOK_UNPACK(...) __VA_ARGS__

#define HOOK_WRAPPER(index, result, name, tracer, parameters, arguments)                      \
    static result name##_##index parameters                                                   \
    {                                                                                         \
        return tracer((__typeof__(name) *)name##_hook.targets[index], HOOK_UNPACK arguments); \
    }

/*
 * Sends every call of `name` to tracer(real, arguments...). With no real function to be found,
 * which takes a weak reference to a library that is absent, the export returns `missing`.
 */
#define INTERCEPT(hook_api, result, missing, name, tracer, parameters, arguments)          \
    static struct hook name##_hook;                                                        \
    HOOK_WRAPPER(0, result, name, tracer, parameters, arguments)                           \
    HOOK_WRAPPER(1, result, name, tracer, parameters, arguments)                           \
    HOOK_WRAPPER(2, result, name, tracer, parameters, arguments)                           \
    HOOK_WRAPPER(3, result, name, tracer, parameters, arguments)                           \
    HOOK_WRAPPER(4, result, name, tracer, parameters, arguments)                           \
    HOOK_WRAPPER(5, result, name, tracer, parameters, arguments)                           \
    EXPORT result name parameters                                                          \
    {                                                                                      \
        __typeof__(name) *real = (__typeof__(name) *)hook_linked(&name##_hook);            \
                                                                                           \
        return real ? tracer(real, HOOK_UNPACK arguments) : missing;                       \
    }                                                                                      \
    static struct hook name##_hook = {                                                     \
        hook_api, {#name}, {name##_0, name##_1, name##_2, name##_3, name##_4, name##_5}};  \
    static struct hook *const name##_entry __attribute__((used, section("rtfit_hooks"))) = \
        &name##_hook

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
