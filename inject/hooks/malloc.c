/* malloc and its family, passed on to whichever allocator comes next. See also aligned.c. */
#include <dlfcn.h>
#include <elf.h>
#include <malloc.h>
#include <stdlib.h>

#include "inject/hooks/call.h"
#include "inject/hooks/loader.h"

static struct {
    __typeof__(malloc) *malloc;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(free) *free;
} next;

/*
 * Before glibc 2.34 dlsym calls calloc, and copes with its failure. The first allocation comes
 * before the first thread, so nothing races here.
 */
static bool find_allocator(void)
{
    static bool finding;

    if (next.free || finding)
        return next.free != NULL;
    finding = true;
    next.malloc = NEXT(malloc);
    next.calloc = NEXT(calloc);
    next.realloc = NEXT(realloc);
    next.free = NEXT(free);
    return true;
}

static void *finish(struct call *call, void *block, uint64_t bytes)
{
    call->record.kind = MEMORY_HEAP;
    call->record.bytes = bytes;
    if (block || bytes > 0)
        call_report(call, block ? TRACE_MADE : TRACE_REFUSED, (uintptr_t)block);
    call_end(call);
    return block;
}

/* These are half of all events, and where a block was freed explains nothing: no stack. */
static void report_freed(struct call *call, uintptr_t block)
{
    if (!call->traced)
        return;
    call->record.type = TRACE_FREED;
    call->record.kind = MEMORY_HEAP;
    call->record.address = block;
    emit(&call->record);
}

EXPORT void *malloc(size_t size)
{
    struct call call;

    if (!find_allocator())
        return NULL;
    call_begin(&call, API_MALLOC);
    return finish(&call, next.malloc(size), size);
}

EXPORT void *calloc(size_t nmemb, size_t size)
{
    struct call call;

    if (!find_allocator())
        return NULL;
    call_begin(&call, API_MALLOC);
    return finish(&call, next.calloc(nmemb, size), total_bytes(nmemb, size));
}

EXPORT void free(void *ptr)
{
    struct call call;

    if (!ptr || !find_allocator())
        return;
    call_begin(&call, API_MALLOC);
    next.free(ptr);
    report_freed(&call, (uintptr_t)ptr);
    call_end(&call);
}

/* A block that moves is held twice for a moment, so the new one is reported first. */
EXPORT void *realloc(void *ptr, size_t size)
{
    uintptr_t old = (uintptr_t)ptr;
    struct call call;

    if (!find_allocator())
        return NULL;
    call_begin(&call, API_MALLOC);
    struct call release = call;
    void *block = next.realloc(ptr, size);

    if (old && (uintptr_t)block == old)
        report_freed(&release, old);
    finish(&call, block, size);
    if (old && (uintptr_t)block != old && (block || size == 0))
        report_freed(&release, old);
    return block;
}

EXPORT void *valloc(size_t size)
{
    struct call call;

    call_begin(&call, API_MALLOC);
    return finish(&call, NEXT(valloc)(size), size);
}

EXPORT void *pvalloc(size_t size)
{
    struct call call;

    call_begin(&call, API_MALLOC);
    return finish(&call, NEXT(pvalloc)(size), size);
}

/* jemalloc, mimalloc and tcmalloc have an operator new that does not call malloc. */
static bool allocator_has_own_new(void)
{
    struct loaded_object allocator;
    uintptr_t operator_new = (uintptr_t)loader_dlsym()(RTLD_DEFAULT, "_Znwm");

    dlerror();
    return find_allocator() && loader_find_object((uintptr_t)next.malloc, &allocator) &&
           operator_new >= allocator.start && operator_new < allocator.end;
}

/*
 * A program that merely takes malloc's address may have a stub of that name, which its symbol
 * table marks as undefined.
 */
static bool program_has_own_malloc(void)
{
    void *first = loader_dlsym()(RTLD_DEFAULT, "malloc");
    const Elf64_Sym *symbol = NULL;
    Dl_info place;

    return !loader_is_ours((uintptr_t)first) &&
           dladdr1(first, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

__attribute__((constructor)) static void check_coverage(void)
{
    static _Atomic bool said;
    struct call call;

    /* The look-ups' own allocations are not the program's. */
    call_begin(&call, API_MALLOC);
    if (program_has_own_malloc())
        emit_gap(&said, "has a malloc of its own, which cannot be traced");
    else if (allocator_has_own_new())
        emit_gap(&said, "has an allocator with its own operator new, whose calls are not traced");
    call_end(&call);
}
