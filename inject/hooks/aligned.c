/* The aligned allocators, which are intercepted for backing.h even where malloc is not traced. */
#include <malloc.h>
#include <stdlib.h>

#include "inject/hooks/backing.h"
#include "inject/hooks/loader.h"

static void begin(struct call *call)
{
#ifdef TRACE_MALLOC
    call_begin(call, API_MALLOC);
#else
    call->traced = false;
#endif
}

static void *finish(struct call *call, void *block, size_t bytes, const void *caller)
{
    call->record.kind = MEMORY_HEAP;
    call->record.bytes = bytes;
    call_report(call, block ? TRACE_MADE : TRACE_REFUSED, (uintptr_t)block);
    call_end(call);
    if (block)
        backing_note(block, bytes, caller);
    return block;
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    struct call call;

    begin(&call);
    int result = NEXT(posix_memalign)(memptr, alignment, size);

    finish(&call, result == 0 ? *memptr : NULL, size, __builtin_return_address(0));
    return result;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    struct call call;

    begin(&call);
    return finish(&call, NEXT(aligned_alloc)(alignment, size), size, __builtin_return_address(0));
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    struct call call;

    begin(&call);
    return finish(&call, NEXT(memalign)(alignment, size), size, __builtin_return_address(0));
}
