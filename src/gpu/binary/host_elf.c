/*
 * Every byte of the file is searched. Its tables serve to name what is found, to tell that the file
 * is whole, and to say which sections hold only fatbins, so that a damaged one is not passed over.
 */
#include "gpu/binary/host_elf.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/fatbin.h"
#include "gpu/binary/scan.h"

struct sections {
    ARRAY_OF(struct region) list;
};

static bool check_segments(Elf *elf, const GElf_Ehdr *header, uint64_t size,
                           struct rtfit_error *error)
{
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr segment;

        if (!gelf_getphdr(elf, i, &segment) ||
            (segment.p_filesz > 0 && !range_fits(segment.p_offset, segment.p_filesz, size)))
            return FAIL(error, "truncated or corrupt ELF file: segment %d is not all there", i);
    }
    return true;
}

static bool check_whole(Elf *elf, uint64_t size, struct rtfit_error *error)
{
    GElf_Ehdr header;
    size_t section_count = 0;

    if (!gelf_getehdr(elf, &header))
        return FAIL(error, "truncated or corrupt ELF file: its header cannot be read");
    if (header.e_shoff == 0)
        return check_segments(elf, &header, size, error);
    /* libelf gives a table that is cut short as an empty one. */
    if (elf_getshdrnum(elf, &section_count) != 0 || section_count == 0)
        return FAIL(error, "truncated or corrupt ELF file: its section table is not all there");
    return true;
}

static bool list_sections(Elf *elf, const struct region *file, struct sections *sections,
                          struct rtfit_error *error)
{
    size_t names = 0;

    if (elf_getshdrstrndx(elf, &names) != 0)
        return FAIL(error, "corrupt ELF file: %s", elf_errmsg(-1));
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;

        if (!gelf_getshdr(section, &header))
            return FAIL(error, "corrupt ELF file: %s", elf_errmsg(-1));
        if (header.sh_type == SHT_NULL || header.sh_type == SHT_NOBITS || header.sh_size == 0)
            continue;
        if (!range_fits(header.sh_offset, header.sh_size, file->end - file->start))
            return FAIL(error, "truncated or corrupt ELF file: section %zu is not all there",
                        elf_ndxscn(section));
        struct region region = {
            .start = file->start + header.sh_offset,
            .end = file->start + header.sh_offset + header.sh_size,
            .member = file->member,
            .section = elf_strptr(elf, names, header.sh_name),
        };

        if (!ARRAY_PUSH(&sections->list, region, error))
            return false;
    }
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static bool search_section(struct catalog *catalog, const struct region *region,
                           struct rtfit_error *error)
{
    const char *name = region->section ? region->section : "with no name";
    bool only_fatbins = strcmp(name, ".nv_fatbin") == 0 || strcmp(name, "__nv_relfatbin") == 0;

    if (only_fatbins ? fatbin_read_all(catalog, region, error)
                     : scan_region(catalog, region, error))
        return true;
    return FAIL_AT(error, "section %s", name);
}

static bool search_in_order(struct catalog *catalog, const struct region *file,
                            struct sections *sections, struct rtfit_error *error)
{
    struct region gap = *file;

    if (sections->list.count > 0)
        qsort(sections->list.items, sections->list.count, sizeof(struct region), compare_starts);
    for (size_t i = 0; i < sections->list.count; i++) {
        const struct region *section = &sections->list.items[i];

        if (section->start < gap.start)
            return FAIL(error, "corrupt ELF file: two of its sections overlap");
        gap.end = section->start;
        if (!scan_region(catalog, &gap, error) || !search_section(catalog, section, error))
            return false;
        gap.start = section->end;
    }
    gap.end = file->end;
    return scan_region(catalog, &gap, error);
}

bool host_elf_search(struct catalog *catalog, Elf *elf, const struct region *file,
                     struct rtfit_error *error)
{
    struct sections sections = {0};
    bool ok = check_whole(elf, file->end - file->start, error) &&
              list_sections(elf, file, &sections, error) &&
              search_in_order(catalog, file, &sections, error);

    free(sections.list.items);
    return ok;
}
