/* A cubin's relocations: those of its code, and which functions have their address taken. */
#include <string.h>

#include "gpu/binary/cubin.h"

/* The target of a call, before sm_90 and from it on. */
enum {
    R_CUDA_ABS47_34 = 0x3a,
    R_CUDA_ABS55_16_34 = 0x4b,
};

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

/* `user` is the function whose code is relocated, or NULL for data. */
static bool takes_address(const struct function *user, const struct symbol *symbol,
                          const GElf_Rela *entry)
{
    uint64_t type = GELF_R_TYPE(entry->r_info);
    bool is_call = type == R_CUDA_ABS47_34 || type == R_CUDA_ABS55_16_34;
    bool is_return_address = user == symbol->function && entry->r_addend != 0;

    return symbol->names_function && !is_call && !is_return_address;
}

static bool read_relocations(struct rtfit_cubin *cubin, const struct section *section,
                             struct function *user, struct rtfit_error *error)
{
    for (size_t i = 0; i < cubin_relocation_count(section); i++) {
        GElf_Rela entry;

        if (!cubin_relocation_at(cubin, section, i, &entry, error))
            return false;
        const struct symbol *symbol = &cubin->symbols[GELF_R_SYM(entry.r_info)];

        if (takes_address(user, symbol, &entry))
            symbol->function->public.address_taken = true;
        if (user && !add_relocation(user, symbol, &entry, error))
            return false;
    }
    return true;
}

bool cubin_read_relocations(struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];

        if (cubin_relocation_count(section) == 0)
            continue;
        if (section->header.sh_info >= cubin->section_count)
            return FAIL(error, "section %s relocates one that does not exist", section->name);
        const struct section *target = &cubin->sections[section->header.sh_info];

        /* The rest is for debuggers. */
        if ((target->function || (target->header.sh_flags & SHF_ALLOC)) &&
            !read_relocations(cubin, section, target->function, error))
            return false;
    }
    return true;
}
