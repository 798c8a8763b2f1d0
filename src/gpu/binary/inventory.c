#include "gpu/binary/inventory.h"

#include <stdlib.h>

#include "gpu/binary/ptx.h"

static bool is_ptx_only(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image)
{
    size_t first = image->index;

    if (image->kind != RTFIT_GPU_IMAGE_PTX)
        return false;
    while (first > 0 && rtfit_gpu_binary_image_at(binary, first - 1)->module == image->module)
        first--;
    for (size_t i = first;; i++) {
        const struct rtfit_gpu_image *other = rtfit_gpu_binary_image_at(binary, i);

        if (!other || other->module != image->module)
            return true;
        if (other->kind == RTFIT_GPU_IMAGE_CUBIN && other->sm == image->sm)
            return false;
    }
}

static bool add_item(struct inventory *inventory, const struct gpu_selection *selection,
                     struct inventory_item item, struct rtfit_error *error)
{
    if (!selection_has_function(selection, item.name))
        return true;
    if (!ARRAY_RESERVE(&inventory->items, inventory->items.count + 1, error))
        return false;
    item.demangled_name = rtfit_demangle(item.name);
    if (!item.demangled_name)
        return FAIL_NO_MEMORY(error);
    inventory->items.items[inventory->items.count++] = item;
    return true;
}

static bool take_cubin(const struct rtfit_gpu_binary *binary, const struct gpu_selection *selection,
                       struct inventory *inventory, struct rtfit_error *error)
{
    if (!rtfit_gpu_binary_open_cubin(binary, inventory->image->index, &inventory->cubin, error))
        return false;
    for (size_t i = 0; i < rtfit_cubin_function_count(inventory->cubin); i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(inventory->cubin, i);
        struct inventory_item item = {.name = function->name, .function = function};

        if (!add_item(inventory, selection, item, error))
            return false;
    }
    return true;
}

static bool take_ptx(const struct rtfit_gpu_binary *binary, const struct gpu_selection *selection,
                     struct inventory *inventory, struct rtfit_error *error)
{
    size_t size = 0;

    if (!rtfit_gpu_binary_read_image(binary, inventory->image->index, &inventory->ptx, &size,
                                     error))
        return false;
    char *rest = inventory->ptx;

    for (const char *name = ptx_next_kernel(&rest); name; name = ptx_next_kernel(&rest)) {
        if (!add_item(inventory, selection, (struct inventory_item){.name = name}, error))
            return false;
    }
    return true;
}

bool inventory_take(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                    const struct gpu_selection *selection, struct inventory *inventory,
                    struct rtfit_error *error)
{
    bool ok = true;

    *inventory = (struct inventory){.image = image, .ptx_only = is_ptx_only(binary, image)};
    if (image->kind == RTFIT_GPU_IMAGE_CUBIN)
        ok = take_cubin(binary, selection, inventory, error);
    else if (image->kind == RTFIT_GPU_IMAGE_PTX)
        ok = take_ptx(binary, selection, inventory, error);
    if (!ok)
        inventory_release(inventory);
    return ok;
}

void inventory_release(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->items.count; i++)
        free(inventory->items.items[i].demangled_name);
    free(inventory->items.items);
    free(inventory->ptx);
    rtfit_cubin_close(inventory->cubin);
    *inventory = (struct inventory){.image = inventory->image, .ptx_only = inventory->ptx_only};
}
