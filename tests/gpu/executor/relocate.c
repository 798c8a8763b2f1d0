/* Fills in the addresses that a cubin leaves to the driver. */
#include <string.h>

#include "base/array.h"
#include "program.h"

/* Bits of an address from `from` on, which go to bit `to` of the place. */
struct field {
    unsigned from;
    unsigned to;
    unsigned width;
};

static const struct kind {
    uint32_t type;
    struct field fields[2];
} kinds[] = {
    {0x02, {{0, 0, 64}}},               /* R_CUDA_64 */
    {0x04, {{0, 0, 64}}},               /* R_CUDA_G64 */
    {0x38, {{0, 32, 32}}},              /* R_CUDA_ABS32_LO_32 */
    {0x39, {{32, 32, 32}}},             /* R_CUDA_ABS32_HI_32 */
    {0x3a, {{2, 34, 47}}},              /* R_CUDA_ABS47_34 */
    {0x4b, {{2, 16, 8}, {10, 34, 47}}}, /* R_CUDA_ABS55_16_34 */
};

static uint64_t read_field(const uint8_t *place, const struct field *field)
{
    uint64_t value = 0;

    for (unsigned i = 0; i < field->width; i++) {
        unsigned bit = field->to + i;

        value |= (uint64_t)(place[bit / 8] >> bit % 8 & 1) << (field->from + i);
    }
    return value;
}

static void write_field(uint8_t *place, const struct field *field, uint64_t value)
{
    for (unsigned i = 0; i < field->width; i++) {
        unsigned bit = field->to + i;

        place[bit / 8] &= (uint8_t) ~(1U << bit % 8);
        place[bit / 8] |= (uint8_t)((value >> (field->from + i) & 1) << bit % 8);
    }
}

static const struct kind *kind_of(uint64_t type)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].type == type)
            return &kinds[i];
    }
    return NULL;
}

/* An undefined symbol, such as vprintf, is at address 0, so that using it stops the kernel. */
static bool apply(const struct program *program, const struct extent *target,
                  const GElf_Rela *entry, bool has_addend, struct rtfit_error *error)
{
    const struct kind *kind = kind_of(GELF_R_TYPE(entry->r_info));
    GElf_Sym symbol;

    if (!kind)
        return FAIL(error, "the executor does not know relocation type %#x",
                    (unsigned)GELF_R_TYPE(entry->r_info));
    if (!gelf_getsym(program->symbols, (int)GELF_R_SYM(entry->r_info), &symbol) ||
        symbol.st_shndx >= program->section_count ||
        entry->r_offset + (kind->fields[0].to ? 16 : 8) > target->bytes)
        return FAIL(error, "a relocation has no symbol, or lies outside its section");
    uint8_t *place = target->contents + entry->r_offset;
    uint64_t value = program->sections[symbol.st_shndx].address + symbol.st_value;

    value += has_addend ? (uint64_t)entry->r_addend
                        : read_field(place, &kind->fields[0]) | read_field(place, &kind->fields[1]);
    write_field(place, &kind->fields[0], value);
    write_field(place, &kind->fields[1], value);
    return true;
}

static bool apply_section(const struct program *program, const GElf_Shdr *header,
                          struct rtfit_error *error)
{
    bool has_addend = header->sh_type == SHT_RELA;
    size_t entry_bytes = has_addend ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);

    for (size_t at = 0; at + entry_bytes <= header->sh_size; at += entry_bytes) {
        GElf_Rela entry = {0};

        memcpy(&entry, program->image + header->sh_offset + at, entry_bytes);
        if (!apply(program, &program->sections[header->sh_info], &entry, has_addend, error))
            return false;
    }
    return true;
}

bool program_relocate(struct program *program, struct rtfit_error *error)
{
    for (size_t i = 1; i < program->section_count; i++) {
        GElf_Shdr header;

        gelf_getshdr(elf_getscn(program->elf, i), &header);
        if ((header.sh_type == SHT_REL || header.sh_type == SHT_RELA) &&
            header.sh_info < program->section_count && program->sections[header.sh_info].contents &&
            !apply_section(program, &header, error))
            return false;
    }
    return true;
}
