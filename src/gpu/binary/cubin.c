/* Opens and closes a cubin: see rtfit/cubin.h. */
#include "gpu/binary/cubin.h"

#include <stdlib.h>
#include <string.h>

#define SORT(array, compare)                                                      \
    do {                                                                          \
        if ((array).count > 1)                                                    \
            qsort((array).items, (array).count, sizeof(*(array).items), compare); \
    } while (0)

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

/* For the structures whose first member is their offset. */
static int compare_offsets(const void *left, const void *right)
{
    return compare_numbers(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_subroutines(const void *left, const void *right)
{
    const struct rtfit_cubin_subroutine *a = left;
    const struct rtfit_cubin_subroutine *b = right;

    return compare_numbers(a->offset, b->offset);
}

static void publish(struct function *function)
{
    struct rtfit_cubin_function *public = &function->public;

    if (public->stack_bytes == RTFIT_SIZE_UNKNOWN)
    public->local_bytes = RTFIT_SIZE_UNKNOWN;
    else public->local_bytes += public->stack_bytes;
    SORT(function->parameters, compare_offsets);
    SORT(function->relocations, compare_offsets);
    SORT(function->jump_tables, compare_offsets);
    SORT(function->subroutines, compare_subroutines);
    public->parameters = function->parameters.items;
    public->parameter_count = function->parameters.count;
    public->relocations = function->relocations.items;
    public->relocation_count = function->relocations.count;
    public->jump_tables = function->jump_tables.items;
    public->jump_table_count = function->jump_tables.count;
    public->subroutines = function->subroutines.items;
    public->subroutine_count = function->subroutines.count;
}

/* No kernel runs in no registers, so a zero means that the figure is missing. */
static bool check_kernels(const struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    for (size_t i = 0; i < cubin->function_count; i++) {
        const struct rtfit_cubin_function *function = &cubin->functions[i].public;

        if (function->is_kernel && function->registers == 0)
            return FAIL(error, "the kernel %s has no count of registers", function->name);
    }
    return true;
}

static bool read_cubin(struct rtfit_cubin *cubin, const struct input *input,
                       struct rtfit_error *error)
{
    if (!cubin_header_read(input, 0, input->size, &cubin->header, error))
        return false;
    cubin->info = (struct rtfit_cubin_info){
        .bytes = input->bytes,
        .size = input->size,
        .sm = cubin->header.sm,
        .arch = cubin->header.arch.text,
        .abi_version = cubin->header.abi_version,
        .relocatable = cubin->header.relocatable,
    };
    cubin->elf = input_begin_elf(input);
    if (!cubin_read_sections(cubin, error) || !cubin_read_symbols(cubin, error) ||
        !cubin_read_attributes(cubin, error) || !cubin_read_relocations(cubin, error) ||
        !check_kernels(cubin, error))
        return error->system_error == 0 && FAIL_AT(error, "corrupt cubin");
    for (size_t i = 0; i < cubin->function_count; i++)
        publish(&cubin->functions[i]);
    return true;
}

bool rtfit_cubin_open(const void *bytes, size_t size, struct rtfit_cubin **cubin,
                      struct rtfit_error *error)
{
    struct input input = {.fd = -1, .bytes = bytes, .size = size};

    *cubin = calloc(1, sizeof(**cubin));
    if (!*cubin)
        return FAIL_NO_MEMORY(error);
    if (read_cubin(*cubin, &input, error))
        return true;
    rtfit_cubin_close(*cubin);
    *cubin = NULL;
    return false;
}

static void release_function(struct function *function)
{
    for (size_t i = 0; i < function->jump_tables.count; i++)
        free((void *)function->jump_tables.items[i].targets);
    free(function->parameters.items);
    free(function->relocations.items);
    free(function->jump_tables.items);
    free(function->subroutines.items);
}

void rtfit_cubin_close(struct rtfit_cubin *cubin)
{
    if (!cubin)
        return;
    for (size_t i = 0; i < cubin->function_count; i++)
        release_function(&cubin->functions[i]);
    free(cubin->functions);
    free(cubin->symbols);
    free(cubin->sections);
    elf_end(cubin->elf);
    held_bytes_release(&cubin->held);
    free(cubin);
}

const struct rtfit_cubin_info *rtfit_cubin_info(const struct rtfit_cubin *cubin)
{
    return &cubin->info;
}

size_t rtfit_cubin_function_count(const struct rtfit_cubin *cubin)
{
    return cubin->function_count;
}

const struct rtfit_cubin_function *rtfit_cubin_function_at(const struct rtfit_cubin *cubin,
                                                           size_t index)
{
    return index < cubin->function_count ? &cubin->functions[index].public : NULL;
}

const struct rtfit_cubin_function *rtfit_cubin_find_function(const struct rtfit_cubin *cubin,
                                                             const char *name)
{
    for (size_t i = 0; i < cubin->function_count; i++) {
        if (strcmp(cubin->functions[i].public.name, name) == 0)
            return &cubin->functions[i].public;
    }
    return NULL;
}
