#include "base/number.h"
#include "report/gpu_list.h"
#include "report/json.h"

_Static_assert(RTFIT_SIZE_UNKNOWN == NOT_RECORDED, "json_quantity must give null for it");

static const char *const kind_names[] = {
    [RTFIT_GPU_IMAGE_OTHER] = "other",
    [RTFIT_GPU_IMAGE_CUBIN] = "cubin",
    [RTFIT_GPU_IMAGE_PTX] = "ptx",
    [RTFIT_GPU_IMAGE_LTO] = "lto",
};

static const char *const compression_names[] = {
    [RTFIT_GPU_COMPRESSION_NONE] = "none",
    [RTFIT_GPU_COMPRESSION_LZ4] = "lz4",
    [RTFIT_GPU_COMPRESSION_ZSTD] = "zstd",
    [RTFIT_GPU_COMPRESSION_OTHER] = "other",
};

static json_t *banks_json(const uint64_t bytes[RTFIT_CONSTANT_BANKS])
{
    json_t *banks = json_array();

    for (int bank = 0; bank < RTFIT_CONSTANT_BANKS; bank++) {
        if (bytes[bank] > 0)
            banks = json_with(
                banks, json_pack("{si so}", "bank", bank, "bytes", json_quantity(bytes[bank])));
    }
    return banks;
}

static json_t *parameters_json(const struct rtfit_cubin_function *function)
{
    json_t *parameters = json_array();

    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct rtfit_cubin_parameter *parameter = &function->parameters[i];

        parameters = json_with(parameters, json_pack("{so so}", "offset_bytes",
                                                     json_quantity(parameter->offset), "bytes",
                                                     json_quantity(parameter->bytes)));
    }
    return parameters;
}

static json_t *resources_json(const struct rtfit_cubin_function *function)
{
    // clang-format off
    return json_pack("{so so so so so so so so so}",
        "code_bytes", json_quantity(function->code_bytes),
        "registers", json_quantity(function->registers),
        "shared_bytes", json_quantity(function->shared_bytes),
        "local_bytes", json_quantity(function->local_bytes),
        "stack_bytes", json_quantity(function->stack_bytes),
        "constant_banks", banks_json(function->constant_bytes),
        "max_threads", function->max_threads ? json_quantity(function->max_threads) : json_null(),
        "parameter_bytes", json_quantity(function->parameter_bytes),
        "parameters", parameters_json(function));
    // clang-format on
}

static json_t *functions_json(const struct inventory *inventory)
{
    json_t *functions = json_array();

    for (size_t i = 0; i < inventory->items.count; i++) {
        const struct inventory_item *item = &inventory->items.items[i];
        json_t *function = json_pack("{so so sb}", "name", json_text(item->name), "demangled_name",
                                     json_text(item->demangled_name), "kernel",
                                     !item->function || item->function->is_kernel);

        if (item->function)
            function = json_merged(function, resources_json(item->function));
        functions = json_with(functions, function);
    }
    return functions;
}

static json_t *cubin_json(const struct rtfit_cubin_info *info)
{
    return json_pack("{so sb so so}", "abi_version", json_quantity(info->abi_version),
                     "relocatable", info->relocatable, "global_bytes",
                     json_quantity(info->global_bytes), "constant_banks",
                     banks_json(info->constant_bytes));
}

static json_t *image_json(const struct inventory *inventory, const char *damage)
{
    const struct rtfit_gpu_image *image = inventory->image;
    bool was_read = inventory->cubin || inventory->ptx;
    // clang-format off
    json_t *object = json_pack("{so ss ss so sb so so so so so so so ss so}",
        "index", json_quantity(image->index),
        "kind", kind_names[image->kind],
        "arch", image->arch,
        "sm", json_quantity(image->sm),
        "ptx_only", inventory->ptx_only,
        "module", json_quantity(image->module),
        "member", json_text(image->member),
        "section", json_text(image->section),
        "source", json_text(image->source),
        "file_offset_bytes", json_quantity(image->file_offset),
        "stored_bytes", json_quantity(image->stored_bytes),
        "bytes", json_quantity(image->bytes),
        "compression", compression_names[image->compression],
        "error", json_text(damage));
    // clang-format on

    if (inventory->cubin)
        object = json_merged(object, cubin_json(rtfit_cubin_info(inventory->cubin)));
    return json_merged(
        object, json_pack("{so}", "functions", was_read ? functions_json(inventory) : json_null()));
}

static bool print_image(const struct inventory *inventory, const char *damage, bool first,
                        FILE *out, struct rtfit_error *error)
{
    fputs(first ? "{\"images\": [\n" : ",", out);
    return json_print(image_json(inventory, damage), out, error);
}

static void end(FILE *out)
{
    fputs("]}\n", out);
}

const struct gpu_list_format gpu_list_json = {print_image, end};
