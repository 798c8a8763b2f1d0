/*
 * Every function's code starts at address 0 until relocations place it. So libdw is given a copy
 * of the cubin, in whose line table each function has been placed at an address of its own.
 */
#include <rtfit/source_lines.h>

#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"

#define R_CUDA_64 2

/* It holds from its address to the next row's. One with no file ends a function. */
struct row {
    uint64_t address;
    /* Of rows with one address, the last counts: it is the most deeply inlined. */
    size_t order;
    struct rtfit_source_line place;
};

struct rtfit_source_lines {
    uint8_t *image;
    Elf *elf;
    Dwarf *dwarf;
    ARRAY_OF(struct row) rows;
};

static uint64_t address_of(const struct rtfit_cubin_function *function, uint64_t offset)
{
    return ((uint64_t)(function->index + 1) << 32) + offset;
}

static size_t find_line_table(const struct rtfit_cubin *cubin)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];

        if (strcmp(section->name, ".debug_line") == 0 && section->bytes && section->header.sh_size)
            return i;
    }
    return SHN_UNDEF;
}

static bool relocate(const struct rtfit_cubin *cubin, const struct section *relocations,
                     const struct section *table, uint8_t *image, struct rtfit_error *error)
{
    for (size_t i = 0; i < cubin_relocation_count(relocations); i++) {
        GElf_Rela entry;

        if (!cubin_relocation_at(cubin, relocations, i, &entry, error))
            return false;
        const struct symbol *symbol = &cubin->symbols[GELF_R_SYM(entry.r_info)];

        if (GELF_R_TYPE(entry.r_info) != R_CUDA_64 || !symbol->function)
            continue;
        if (!range_fits(entry.r_offset, sizeof(uint64_t), table->header.sh_size))
            return FAIL(error, "a relocation lies outside it");
        uint64_t addend = relocations->header.sh_type == SHT_REL
                              ? load_u64(table->bytes + entry.r_offset)
                              : (uint64_t)entry.r_addend;
        uint64_t address = address_of(&symbol->function->public, symbol->value + addend);

        memcpy(image + table->header.sh_offset + entry.r_offset, &address, sizeof(address));
    }
    return true;
}

static bool add_row(struct rtfit_source_lines *lines, Dwarf_Line *line, struct rtfit_error *error)
{
    struct row row = {.order = lines->rows.count};
    Dwarf_Addr address = 0;
    bool ends = false;
    int number = 0;

    if (dwarf_lineaddr(line, &address) != 0 || dwarf_lineendsequence(line, &ends) != 0 ||
        dwarf_lineno(line, &number) != 0)
        return FAIL(error, "%s", dwarf_errmsg(-1));
    row.address = address;
    if (ends)
        row.order = 0;
    else if (number > 0)
        row.place = (struct rtfit_source_line){dwarf_linesrc(line, NULL, NULL), (uint32_t)number};
    return ARRAY_PUSH(&lines->rows, row, error);
}

static bool read_rows(struct rtfit_source_lines *lines, struct rtfit_error *error)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Off offset = 0;

    for (;;) {
        Dwarf_Lines *table = NULL;
        size_t count = 0;
        int status =
            dwarf_next_lines(lines->dwarf, offset, &offset, &unit, NULL, NULL, &table, &count);

        if (status != 0)
            return status > 0 || FAIL(error, "%s", dwarf_errmsg(-1));
        for (size_t i = 0; i < count; i++) {
            if (!add_row(lines, dwarf_onesrcline(table, i), error))
                return false;
        }
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;

    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool read_table(const struct rtfit_cubin *cubin, size_t table,
                       struct rtfit_source_lines *lines, struct rtfit_error *error)
{
    lines->image = malloc(cubin->info.size);
    if (!lines->image)
        return FAIL_NO_MEMORY(error);
    memcpy(lines->image, cubin->info.bytes, cubin->info.size);
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (cubin->sections[i].header.sh_info == table &&
            !relocate(cubin, &cubin->sections[i], &cubin->sections[table], lines->image, error))
            return false;
    }
    lines->elf = elf_memory((char *)lines->image, cubin->info.size);
    lines->dwarf = dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL);
    if (!lines->dwarf)
        return FAIL(error, "%s", dwarf_errmsg(-1));
    if (!read_rows(lines, error))
        return false;
    if (lines->rows.count > 0)
        qsort(lines->rows.items, lines->rows.count, sizeof(struct row), compare_rows);
    return true;
}

bool rtfit_source_lines_open(const struct rtfit_cubin *cubin, struct rtfit_source_lines **lines,
                             struct rtfit_error *error)
{
    size_t table = find_line_table(cubin);

    *lines = calloc(1, sizeof(**lines));
    if (!*lines)
        return FAIL_NO_MEMORY(error);
    if (table == SHN_UNDEF || read_table(cubin, table, *lines, error))
        return true;
    rtfit_source_lines_close(*lines);
    *lines = NULL;
    return FAIL_AT(error, "cannot read the cubin's line table");
}

void rtfit_source_lines_close(struct rtfit_source_lines *lines)
{
    if (!lines)
        return;
    dwarf_end(lines->dwarf);
    elf_end(lines->elf);
    free(lines->image);
    free(lines->rows.items);
    free(lines);
}

const struct rtfit_source_line *rtfit_source_lines_find(const struct rtfit_source_lines *lines,
                                                        const struct rtfit_cubin_function *function,
                                                        uint32_t offset)
{
    uint64_t address = address_of(function, offset);
    size_t low = 0;
    size_t high = lines->rows.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (lines->rows.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct row *row = low > 0 ? &lines->rows.items[low - 1] : NULL;

    return row && row->address >= address_of(function, 0) && row->place.file ? &row->place : NULL;
}
