/*
 * libelf wants to be told where an ELF file ends, which for a cubin among other data only its
 * tables say. So they are read here first.
 */
#include "gpu/binary/cubin_header.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "gpu/binary/bytes.h"
#include "gpu/binary/records.h"

enum {
    SECTION_GLOBAL = SHT_LOPROC + 0x07,
    SECTION_LOCAL = SHT_LOPROC + 0x09,
    SECTION_SHARED = SHT_LOPROC + 0x0a,
    SECTION_RESERVED_SHARED = SHT_LOPROC + 0x15,
    SECTION_COMPAT = SHT_LOPROC + 0x86,
};

/* How code for one chip only, such as sm_90a, is marked. */
enum {
    ABI_7_ONE_CHIP = 0x800,
    ABI_8_ONE_CHIP = 0x8,
    COMPAT_ONE_CHIP = 0x09,
};

enum {
    COMPAT_CAPACITY = 1024,
    SECTIONS_AT_ONCE = 64,
};

struct reader {
    const struct input *input;
    uint64_t start;
    uint64_t room_bytes;
    Elf64_Ehdr elf;
    uint64_t used_bytes;
    bool one_chip;
};

bool cubin_section_is_empty(uint32_t type)
{
    return type == SHT_NULL || type == SHT_NOBITS || type == SECTION_GLOBAL ||
           type == SECTION_LOCAL || type == SECTION_SHARED || type == SECTION_RESERVED_SHARED;
}

static bool claim(struct reader *reader, const char *what, uint64_t offset, uint64_t bytes,
                  struct rtfit_error *error)
{
    if (!range_fits(offset, bytes, reader->room_bytes))
        return FAIL(error,
                    "truncated or corrupt: %s takes %" PRIu64 " bytes from byte %" PRIu64
                    ", but there are %" PRIu64 " in all",
                    what, bytes, offset, reader->room_bytes);
    reader->used_bytes = max_u64(reader->used_bytes, offset + bytes);
    return true;
}

static bool read_part(struct reader *reader, const char *what, uint64_t offset, void *to,
                      size_t bytes, struct rtfit_error *error)
{
    return claim(reader, what, offset, bytes, error) &&
           input_read(reader->input, reader->start + offset, to, bytes, error);
}

static bool read_elf_header(struct reader *reader, struct rtfit_error *error)
{
    const Elf64_Ehdr *elf = &reader->elf;

    if (!read_part(reader, "its header", 0, &reader->elf, sizeof(*elf), error))
        return false;
    if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 || elf->e_machine != EM_CUDA)
        return FAIL(error, "not a cubin: it does not begin as an ELF file for CUDA does");
    if (elf->e_ident[EI_CLASS] != ELFCLASS64 || elf->e_ident[EI_DATA] != ELFDATA2LSB)
        return FAIL(error, "only 64-bit little-endian cubins can be read");
    if (elf->e_ident[EI_ABIVERSION] != 7 && elf->e_ident[EI_ABIVERSION] != 8)
        return FAIL(error, "its ELF ABI version is %u, and this rtfit reads 7 and 8",
                    elf->e_ident[EI_ABIVERSION]);
    if (elf->e_shentsize != sizeof(Elf64_Shdr) || elf->e_shoff == 0)
        return FAIL(error, "corrupt: it has no usable section table");
    return elf->e_phnum == 0 || claim(reader, "its program table", elf->e_phoff,
                                      (uint64_t)elf->e_phnum * elf->e_phentsize, error);
}

static bool read_compat(struct reader *reader, const Elf64_Shdr *section, struct rtfit_error *error)
{
    uint8_t bytes[COMPAT_CAPACITY];
    struct records records = {bytes, min_u64(section->sh_size, sizeof(bytes))};
    struct record record;

    if (!read_part(reader, "a section", section->sh_offset, bytes, records.size, error))
        return false;
    while (records.size > 0) {
        if (!records_next(&records, &record, error))
            return FAIL_AT(error, "corrupt section .nv.compat");
        if (record.name == COMPAT_ONE_CHIP && record.value != 0)
            reader->one_chip = true;
    }
    return true;
}

static bool read_section(struct reader *reader, const Elf64_Shdr *section,
                         struct rtfit_error *error)
{
    if (cubin_section_is_empty(section->sh_type))
        return true;
    return claim(reader, "a section", section->sh_offset, section->sh_size, error) &&
           (section->sh_type != SECTION_COMPAT || read_compat(reader, section, error));
}

static bool read_sections(struct reader *reader, struct rtfit_error *error)
{
    const char *what = "its section table";
    Elf64_Shdr sections[SECTIONS_AT_ONCE];

    if (!read_part(reader, what, reader->elf.e_shoff, sections, sizeof(*sections), error))
        return false;
    /* A count that does not fit in the ELF header is in the first section's. */
    uint64_t count = reader->elf.e_shnum ? reader->elf.e_shnum : sections[0].sh_size;

    for (uint64_t done = 0; done < count; done += SECTIONS_AT_ONCE) {
        size_t batch = min_u64(count - done, SECTIONS_AT_ONCE);

        if (!read_part(reader, what, reader->elf.e_shoff + done * sizeof(*sections), sections,
                       batch * sizeof(*sections), error))
            return false;
        for (size_t i = 0; i < batch; i++) {
            if (!read_section(reader, &sections[i], error))
                return false;
        }
    }
    return true;
}

bool cubin_header_read(const struct input *input, uint64_t start, uint64_t end,
                       struct cubin_header *header, struct rtfit_error *error)
{
    struct reader reader = {.input = input, .start = start, .room_bytes = end - start};

    if (!read_elf_header(&reader, error) || !read_sections(&reader, error))
        return false;
    unsigned abi_version = reader.elf.e_ident[EI_ABIVERSION];
    uint32_t flags = reader.elf.e_flags;
    unsigned sm = (abi_version == 7 ? flags : flags >> 8) & 0xff;

    if (flags & (abi_version == 7 ? ABI_7_ONE_CHIP : ABI_8_ONE_CHIP))
        reader.one_chip = true;
    *header = (struct cubin_header){
        .sm = sm,
        .arch = arch_name(sm, reader.one_chip ? "a" : ""),
        .abi_version = abi_version,
        .relocatable = reader.elf.e_type == ET_REL,
        .bytes = reader.used_bytes,
    };
    return true;
}
