/* The functions that may run when a given one does. */
#include <stdlib.h>

#include "gpu/flow/flow.h"

struct search {
    /* Those found so far, with room for all of the cubin's. */
    const struct rtfit_cubin_function **found;
    size_t count;
    /* By index. */
    bool *is_found;
};

/* A kernel whose address is taken is launched, not called. */
static void add(struct search *search, const struct rtfit_cubin_function *function)
{
    if (!function || function->is_kernel || search->is_found[function->index])
        return;
    search->is_found[function->index] = true;
    search->found[search->count++] = function;
}

static bool may_call_by_pointer(const struct rtfit_flow_info *info)
{
    for (size_t i = 0; i < info->call_count; i++) {
        if (info->calls[i].kind == RTFIT_FLOW_CALL_INDIRECT)
            return true;
    }
    return !info->complete;
}

static bool add_callees(struct search *search, const struct rtfit_cubin_function *function,
                        struct rtfit_error *error)
{
    struct rtfit_flow *flow = NULL;

    if (!rtfit_flow_open(function, &flow, error))
        return false;
    bool by_pointer = may_call_by_pointer(rtfit_flow_info(flow));

    rtfit_flow_close(flow);
    for (size_t i = 0; i < function->relocation_count; i++)
        add(search, function->relocations[i].function);
    for (size_t i = 0; by_pointer && i < rtfit_cubin_function_count(function->cubin); i++) {
        const struct rtfit_cubin_function *other = rtfit_cubin_function_at(function->cubin, i);

        if (other->address_taken)
            add(search, other);
    }
    return true;
}

static bool search_from(struct search *search, const struct rtfit_cubin_function *function,
                        struct rtfit_error *error)
{
    if (!search->found || !search->is_found)
        return FAIL_NO_MEMORY(error);
    search->is_found[function->index] = true;
    if (!add_callees(search, function, error))
        return false;
    for (size_t i = 0; i < search->count; i++) {
        if (!add_callees(search, search->found[i], error))
            return false;
    }
    return true;
}

bool rtfit_related_functions(const struct rtfit_cubin_function *function,
                             const struct rtfit_cubin_function ***related, size_t *count,
                             struct rtfit_error *error)
{
    size_t capacity = rtfit_cubin_function_count(function->cubin);
    struct search search = {
        .found = calloc(capacity, sizeof(const struct rtfit_cubin_function *)),
        .is_found = calloc(capacity, sizeof(bool)),
    };
    bool ok = search_from(&search, function, error);

    free(search.is_found);
    if (!ok) {
        free(search.found);
        search = (struct search){0};
    }
    *related = search.found;
    *count = search.count;
    return ok;
}
