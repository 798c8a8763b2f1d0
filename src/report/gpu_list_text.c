#include <inttypes.h>

#include "base/units.h"
#include "report/gpu_list.h"
#include "report/printable.h"
#include "report/table.h"

static const char *const kind_names[] = {
    [RTFIT_GPU_IMAGE_OTHER] = "code of an unknown kind",
    [RTFIT_GPU_IMAGE_CUBIN] = "cubin",
    [RTFIT_GPU_IMAGE_PTX] = "PTX",
    [RTFIT_GPU_IMAGE_LTO] = "LTO code",
};

static const char *const compression_notes[] = {
    [RTFIT_GPU_COMPRESSION_NONE] = "",
    [RTFIT_GPU_COMPRESSION_LZ4] = " (LZ4)",
    [RTFIT_GPU_COMPRESSION_ZSTD] = " (zstd)",
    [RTFIT_GPU_COMPRESSION_OTHER] = " (unknown compression)",
};

static void print_place(const char *label, const char *name, FILE *out)
{
    if (!name)
        return;
    fprintf(out, ", %s ", label);
    print_printable(name, out);
}

static void print_heading(const struct inventory *inventory, FILE *out)
{
    const struct rtfit_gpu_image *image = inventory->image;

    fprintf(out, "Image %zu: %s %s%s, %s%s, module %zu", image->index, image->arch,
            kind_names[image->kind], inventory->ptx_only ? " only" : "",
            format_bytes(image->bytes).text, compression_notes[image->compression], image->module);
    print_place("member", image->member, out);
    print_place("section", image->section, out);
    print_place("source", image->source, out);
    fputc('\n', out);
}

static uint64_t sum_of_banks(const uint64_t bytes[RTFIT_CONSTANT_BANKS])
{
    uint64_t sum = 0;

    for (size_t i = 0; i < RTFIT_CONSTANT_BANKS; i++)
        sum += bytes[i];
    return sum;
}

static void add_size(struct table *table, uint64_t bytes)
{
    if (bytes == RTFIT_SIZE_UNKNOWN)
        table_cell(table, "unknown");
    else
        table_cell(table, "%s B", format_count(bytes).text);
}

/* A device function runs in its kernel's memory, and takes its arguments in registers. */
static void add_function(struct table *table, const struct inventory_item *item)
{
    const struct rtfit_cubin_function *function = item->function;

    table_cell(table, "%" PRIu32, function->registers);
    if (function->is_kernel) {
        add_size(table, function->shared_bytes);
        add_size(table, function->local_bytes);
        add_size(table, sum_of_banks(function->constant_bytes));
        table_cell(table, "%zu in %s B", function->parameter_count,
                   format_count(function->parameter_bytes).text);
    } else {
        table_headings(table, "-|-|-|-");
    }
    table_cell(table, "%s%s", item->demangled_name,
               function->is_kernel ? "" : " [device function]");
}

static bool print_cubin(const struct inventory *inventory, FILE *out, struct rtfit_error *error)
{
    const struct rtfit_cubin_info *info = rtfit_cubin_info(inventory->cubin);
    uint64_t constant_bytes = sum_of_banks(info->constant_bytes);
    struct table table = {.alignment = "rrrrrl"};

    if (info->relocatable)
        fputs("  Not linked yet, so these figures leave out what the linker adds.\n", out);
    if (info->global_bytes > 0 || constant_bytes > 0)
        fprintf(out, "  Common to its kernels: %s B of global memory, %s B of constant memory.\n",
                format_count(info->global_bytes).text, format_count(constant_bytes).text);
    if (inventory->items.count > 0)
        table_headings(&table, "registers|shared|local|constant|parameters|kernel");
    for (size_t i = 0; i < inventory->items.count; i++)
        add_function(&table, &inventory->items.items[i]);
    return table_print(&table, out, error);
}

static bool print_ptx(const struct inventory *inventory, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "l"};

    if (inventory->ptx_only && inventory->items.count > 0)
        fprintf(out,
                "  No cubin for %s. Unless another suits the GPU, the driver compiles this as it\n"
                "  loads, and only then are these kernels' registers and memory decided:\n",
                inventory->image->arch);
    for (size_t i = 0; i < inventory->items.count; i++)
        table_cell(&table, "  %s", inventory->items.items[i].demangled_name);
    return table_print(&table, out, error);
}

static bool print_image(const struct inventory *inventory, const char *damage, bool first,
                        FILE *out, struct rtfit_error *error)
{
    if (!first)
        fputc('\n', out);
    print_heading(inventory, out);
    if (damage)
        fputs("  It could not be read.\n", out);
    else if (!inventory->cubin && !inventory->ptx)
        fputs("  rtfit does not look inside such code.\n", out);
    else if (inventory->items.count == 0)
        fputs("  No kernels.\n", out);
    return inventory->cubin ? print_cubin(inventory, out, error) : print_ptx(inventory, out, error);
}

static void print_legend(FILE *out)
{
    fputs("\nRegisters and local memory are for each thread, and shared memory for each block. A\n"
          "launch may add shared memory; recursion, calls through pointers and alloca add local.\n",
          out);
}

const struct gpu_list_format gpu_list_text = {print_image, print_legend};
