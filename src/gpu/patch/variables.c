#include "gpu/patch/variables.h"

#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"
#include "gpu/patch/device_code.h"

/* A whole address in data: as it is, and as a generic one, which is the same for global memory. */
enum {
    RELOCATION_ADDRESS = 0x2,
    RELOCATION_GENERIC_ADDRESS = 0x4
};

struct sharer {
    const struct rtfit_cubin *cubin;
    const struct rtfit_rewrite_binding *binding;
    uint8_t *image;
    const struct section *symbols;
};

/* 0 for a symbol that is no variable in global memory, or one that the binding does not know. */
static uint64_t find_address(const struct sharer *sharer, size_t index)
{
    const struct rtfit_cubin *cubin = sharer->cubin;
    Elf64_Sym symbol;

    memcpy(&symbol, sharer->symbols->bytes + index * sizeof(symbol), sizeof(symbol));
    if (ELF64_ST_TYPE(symbol.st_info) == STT_SECTION || symbol.st_shndx >= cubin->section_count ||
        strncmp(cubin->sections[symbol.st_shndx].name, ".nv.global", strlen(".nv.global")) != 0)
        return 0;
    return sharer->binding->find_variable(cubin->symbols[index].name, sharer->binding->user);
}

/* An entry without an addend finds it in the place that it fills. */
static bool apply(const struct sharer *sharer, const struct section *section,
                  const GElf_Rela *entry, uint64_t address)
{
    const struct section *target = &sharer->cubin->sections[section->header.sh_info];
    uint64_t type = GELF_R_TYPE(entry->r_info);
    bool whole = type == RELOCATION_ADDRESS || type == RELOCATION_GENERIC_ADDRESS;

    if ((!whole && type != RELOCATION_LOW && type != RELOCATION_HIGH) || !target->bytes ||
        !range_fits(entry->r_offset, sizeof(uint64_t), target->header.sh_size))
        return false;
    uint8_t *at = sharer->image + target->header.sh_offset + entry->r_offset;

    if (section->header.sh_type == SHT_RELA)
        address += (uint64_t)entry->r_addend;
    else
        address += whole ? load_u64(at) : load_u32(at + LITERAL_AT_BYTE);
    uint32_t half = (uint32_t)(type == RELOCATION_HIGH ? address >> 32 : address);

    if (whole)
        memcpy(at, &address, sizeof(address));
    else
        memcpy(at + LITERAL_AT_BYTE, &half, sizeof(half));
    return true;
}

static bool share_in_section(const struct sharer *sharer, size_t index, struct rtfit_error *error)
{
    const struct section *section = &sharer->cubin->sections[index];
    size_t entry_bytes =
        section->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    uint64_t table = load_u64(sharer->image + offsetof(Elf64_Ehdr, e_shoff));
    uint64_t kept_bytes = 0;

    for (size_t i = 0; i < cubin_relocation_count(section); i++) {
        GElf_Rela entry;

        if (!cubin_relocation_at(sharer->cubin, section, i, &entry, error))
            return false;
        uint64_t address = find_address(sharer, GELF_R_SYM(entry.r_info));

        if (address != 0 && !apply(sharer, section, &entry, address))
            return FAIL(error, "cannot share the variable %s: its relocation is of an unknown kind",
                        sharer->cubin->symbols[GELF_R_SYM(entry.r_info)].name);
        if (address == 0) {
            memcpy(sharer->image + section->header.sh_offset + kept_bytes, &entry, entry_bytes);
            kept_bytes += entry_bytes;
        }
    }
    memcpy(sharer->image + table + index * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_size),
           &kept_bytes, sizeof(kept_bytes));
    return true;
}

bool variables_share(const struct rtfit_rewrite_info *info,
                     const struct rtfit_rewrite_binding *binding, uint8_t *image,
                     struct rtfit_error *error)
{
    struct rtfit_cubin *cubin = NULL;
    bool ok = rtfit_cubin_open(info->image, info->image_bytes, &cubin, error);
    struct sharer sharer = {.cubin = cubin, .binding = binding};

    sharer.image = image;
    for (size_t i = 0; ok && i < cubin->section_count; i++) {
        if (cubin->sections[i].header.sh_type == SHT_SYMTAB)
            sharer.symbols = &cubin->sections[i];
    }
    for (size_t i = 0; ok && sharer.symbols && i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];

        if (cubin_relocation_count(section) > 0 &&
            (cubin->sections[section->header.sh_info].header.sh_flags & SHF_ALLOC))
            ok = share_in_section(&sharer, i, error);
    }
    rtfit_cubin_close(cubin);
    return ok;
}
