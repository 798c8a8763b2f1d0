#include "inject/gpu-runtime/code.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "inject/gpu-runtime/image.h"
#include "inject/gpu-runtime/names.h"
#include "inject/gpu-runtime/runtime.h"

/* The bank of the program's own constants. */
#define USER_CONSTANTS ".nv.constant3"

static bool is_user_constant(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr section;
    size_t names;

    if (GELF_ST_TYPE(symbol->st_info) == STT_SECTION || symbol->st_size == 0 ||
        elf_getshdrstrndx(elf, &names) != 0 ||
        !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
        return false;
    const char *name = elf_strptr(elf, names, section.sh_name);

    return name && strcmp(name, USER_CONSTANTS) == 0;
}

static bool list_constants(struct code *code, struct rtfit_error *error)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(code->bytes.bytes, code->bytes.size);
    bool ok = elf || FAIL(error, "cannot read its cubin: %s", elf_errmsg(-1));
    GElf_Shdr table;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &table) || table.sh_type != SHT_SYMTAB)
            continue;
        for (int i = 0; ok && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);

            if (name && is_user_constant(elf, &symbol))
                ok = word_list_add(&code->constants, error, "%s", name);
        }
    }
    elf_end(elf);
    return ok;
}

static bool read_code(struct code *code, struct rtfit_error *error)
{
    const struct source *source = code->source;

    if (!image_machine_code(source->image, source->image_bytes, code->sm, &code->bytes, error) ||
        !rtfit_cubin_open(code->bytes.bytes, code->bytes.size, &code->cubin, error) ||
        !list_constants(code, error))
        return false;
    code->flows = calloc(rtfit_cubin_function_count(code->cubin) + 1, sizeof(struct rtfit_flow *));
    return code->flows || FAIL_NO_MEMORY(error);
}

bool code_get(struct source *source, unsigned sm, struct code **code, struct rtfit_error *error)
{
    struct code *found = source->codes;

    if (source->problem)
        return FAIL(error, "%s", source->problem);
    while (found && found->sm != sm)
        found = found->next;
    if (!found) {
        found = malloc(sizeof(*found));
        if (!found)
            return FAIL_NO_MEMORY(error);
        *found = (struct code){source, sm, .next = source->codes};
        source->codes = found;
        if (!read_code(found, error))
            found->failure = *error;
    }
    *code = found;
    return found->flows || FAIL(error, "%s", found->failure.message);
}

static bool select_kernel(const struct rtfit_cubin_function *kernel, void *user)
{
    (void)user;
    return kernel_is_selected(kernel->name);
}

static bool make_rewrite(struct code *code, enum variant variant, struct rtfit_error *error)
{
    struct rewrite *rewrite = &code->rewrites[variant];
    const struct rtfit_tool *tool = &runtime.file.tool;
    struct map_key key = cache_key(code->bytes.bytes, code->bytes.size, variant);
    struct rtfit_cubin *device_code;

    if (tool_file_device_code(&runtime.file, code->cubin, &device_code, error))
        code->no_device_code.message[0] = '\0';
    else
        code->no_device_code = *error;
    struct rtfit_rewrite_options options = {
        .size = sizeof(options),
        .instrument = tool->instrument,
        .select = select_kernel,
        .user = tool->user,
        .device_code = device_code,
        .keep_occupancy = variant == VARIANT_LEAN,
    };
    bool ok = cache_load(key, &rewrite->stored, &rewrite->info) ||
              rtfit_rewrite_open(code->cubin, &options, &rewrite->made, error);

    rtfit_cubin_close(device_code);
    if (ok && rewrite->made) {
        rewrite->info = *rtfit_rewrite_info(rewrite->made);
        cache_store(key, &rewrite->info);
    }
    return ok;
}

bool code_rewrite(struct code *code, enum variant variant, const struct rtfit_rewrite_info **info,
                  struct rtfit_error *error)
{
    struct rewrite *rewrite = &code->rewrites[variant];

    if (!rewrite->tried && !make_rewrite(code, variant, error))
        rewrite->failure = *error;
    rewrite->tried = true;
    *info = &rewrite->info;
    return rewrite->info.image || FAIL(error, "%s", rewrite->failure.message);
}

bool code_flow(struct code *code, const struct rtfit_cubin_function *function,
               const struct rtfit_flow **flow, struct rtfit_error *error)
{
    struct rtfit_flow **kept = &code->flows[function->index];

    if (!*kept && !rtfit_flow_open(function, kept, error))
        return false;
    *flow = *kept;
    return true;
}

void codes_free(struct code *code)
{
    while (code) {
        struct code *next = code->next;

        for (size_t i = 0; code->flows && i < rtfit_cubin_function_count(code->cubin); i++)
            rtfit_flow_close(code->flows[i]);
        for (size_t i = 0; i < VARIANTS; i++) {
            rtfit_rewrite_close(code->rewrites[i].made);
            free(code->rewrites[i].stored.file.bytes);
        }
        free(code->flows);
        word_list_release(&code->constants);
        rtfit_cubin_close(code->cubin);
        free(code->bytes.bytes);
        free(code);
        code = next;
    }
}
