/* The relocations of a cubin's code. */
#include <string.h>

#include "gpu/binary/cubin.h"

/* An entry without an addend is the start of one with. */
static size_t entry_bytes(const struct section *section)
{
    return section->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
}

size_t cubin_relocation_count(const struct section *section)
{
    if (section->header.sh_type != SHT_REL && section->header.sh_type != SHT_RELA)
        return 0;
    return section->header.sh_size / entry_bytes(section);
}

bool cubin_relocation_at(const struct rtfit_cubin *cubin, const struct section *section,
                         size_t index, GElf_Rela *entry, struct rtfit_error *error)
{
    *entry = (GElf_Rela){0};
    memcpy(entry, section->bytes + index * entry_bytes(section), entry_bytes(section));
    if (GELF_R_SYM(entry->r_info) >= cubin->symbol_count)
        return FAIL(error, "section %s names a symbol that does not exist", section->name);
    return true;
}

static bool add_relocation(struct function *function, const struct symbol *symbol,
                           const GElf_Rela *entry, struct rtfit_error *error)
{
    struct rtfit_cubin_relocation relocation = {
        .offset = (uint32_t)entry->r_offset,
        .type = (uint32_t)GELF_R_TYPE(entry->r_info),
        .symbol = symbol->name,
        .addend = entry->r_addend,
        .function = symbol->function ? &symbol->function->public : NULL,
        .function_offset = symbol->function ? (uint32_t)symbol->value : 0,
        .is_function = symbol->is_function,
    };

    if (entry->r_offset >= function->public.code_bytes)
        return FAIL(error, "a relocation lies outside the code of %s", function->public.name);
    return ARRAY_PUSH(&function->relocations, relocation, error);
}

bool cubin_read_relocations(struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];
        struct function *function = cubin_function_in(cubin, section->header.sh_info);
        size_t count = function ? cubin_relocation_count(section) : 0;
        GElf_Rela entry;

        for (size_t j = 0; j < count; j++) {
            if (!cubin_relocation_at(cubin, section, j, &entry, error) ||
                !add_relocation(function, &cubin->symbols[GELF_R_SYM(entry.r_info)], &entry, error))
                return false;
        }
    }
    return true;
}
