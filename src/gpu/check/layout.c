/* The metadata rule for the file as a whole: its sections, segments and symbols. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"
#include "gpu/check/attributes.h"

#define CODE_ALIGNMENT 128

#define REPORT_CUBIN(checker, ...) REPORT_FUNCTION(checker, METADATA, NULL, __VA_ARGS__)

static bool takes_room(const struct section *section)
{
    return section->bytes && section->header.sh_size > 0;
}

static int compare_by_offset(const void *left, const void *right)
{
    uint64_t one = ((const struct section *)left)->header.sh_offset;
    uint64_t other = ((const struct section *)right)->header.sh_offset;

    return (one > other) - (one < other);
}

static void check_overlaps(struct checker *checker)
{
    const struct rtfit_cubin *cubin = checker->cubin;
    struct section *sorted = checker_take(checker, cubin->section_count, sizeof(*sorted));
    size_t count = 0;

    if (!sorted)
        return;
    for (size_t i = 1; i < cubin->section_count; i++) {
        if (takes_room(&cubin->sections[i]))
            sorted[count++] = cubin->sections[i];
    }
    qsort(sorted, count, sizeof(*sorted), compare_by_offset);
    for (size_t i = 1; i < count; i++) {
        const GElf_Shdr *before = &sorted[i - 1].header;

        if (before->sh_offset + before->sh_size > sorted[i].header.sh_offset)
            REPORT_CUBIN(checker, "the sections %s and %s overlap", sorted[i - 1].name,
                         sorted[i].name);
    }
}

/* A cubin that has no segments yet passes. */
static bool is_loaded(const struct rtfit_cubin *cubin, const GElf_Shdr *section)
{
    const uint8_t *bytes = cubin->info.bytes;
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    memcpy(&header, bytes, sizeof(header));
    if (!range_fits(header.e_phoff, header.e_phnum * sizeof(segment), cubin->info.size))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        memcpy(&segment, bytes + header.e_phoff + i * sizeof(segment), sizeof(segment));
        if (segment.p_type == PT_LOAD && section->sh_offset >= segment.p_offset &&
            range_fits(section->sh_offset - segment.p_offset, section->sh_size, segment.p_filesz))
            return true;
    }
    return header.e_phnum == 0;
}

static void check_code_section(struct checker *checker, const struct section *section)
{
    const struct rtfit_cubin_function *function = &section->function->public;
    uint32_t registers = section->function->header_registers;

    if (section->header.sh_offset % CODE_ALIGNMENT != 0 || function->code_bytes == 0)
        REPORT_FUNCTION(checker, METADATA, function,
                        "its code is empty, or does not start at a multiple of %d bytes",
                        CODE_ALIGNMENT);
    if (registers > function->registers)
        REPORT_FUNCTION(checker, REGISTERS, function,
                        "its section's header gives it %" PRIu32
                        " registers, and its attribute only %" PRIu32,
                        registers, function->registers);
}

static void check_symbol_sizes(struct checker *checker)
{
    const struct rtfit_cubin *cubin = checker->cubin;
    uint64_t *ends = checker_take(checker, cubin->function_count, sizeof(*ends));

    if (!ends)
        return;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const struct symbol *symbol = &cubin->symbols[i];

        if (symbol->is_function && symbol->function &&
            symbol->value + symbol->size > ends[symbol->function->public.index])
            ends[symbol->function->public.index] = symbol->value + symbol->size;
    }
    for (size_t i = 0; i < cubin->function_count; i++) {
        const struct rtfit_cubin_function *function = &cubin->functions[i].public;

        if (ends[i] != function->code_bytes)
            REPORT_FUNCTION(checker, METADATA, function,
                            "its symbols cover %" PRIu64 " of its %" PRIu32 " bytes", ends[i],
                            function->code_bytes);
    }
}

void check_layout(struct checker *checker)
{
    const struct rtfit_cubin *cubin = checker->cubin;

    check_overlaps(checker);
    check_symbol_sizes(checker);
    for (size_t i = 1; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];

        if (section->function)
            check_code_section(checker, section);
        if (takes_room(section) && (section->header.sh_flags & SHF_ALLOC) &&
            !is_loaded(cubin, &section->header))
            REPORT_CUBIN(checker, "no segment loads all of the section %s", section->name);
    }
}

/* It is usually at the same index. */
static const struct section *find_section(const struct rtfit_cubin *cubin, size_t index,
                                          const char *name)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[(index + i) % cubin->section_count];

        if (strcmp(section->name, name) == 0)
            return section;
    }
    return NULL;
}

/* Constants, variables, and the relocations that fill them in. */
static bool is_data(const struct rtfit_cubin *cubin, const struct section *section)
{
    if (cubin_relocation_count(section) > 0)
        section = &cubin->sections[section->header.sh_info];
    return (section->header.sh_flags & SHF_ALLOC) && !section->function;
}

static bool starts_alike(const struct section *now, const struct section *was)
{
    return now->header.sh_type == was->header.sh_type &&
           now->header.sh_size >= was->header.sh_size &&
           (!takes_room(was) || memcmp(now->bytes, was->bytes, was->header.sh_size) == 0);
}

/* Relocations and attributes name symbols by number. */
static void check_kept_symbols(struct checker *checker)
{
    const struct rtfit_cubin *original = checker->options.original;

    for (size_t i = 0; i < original->symbol_count; i++) {
        const struct symbol *was = &original->symbols[i];
        const struct symbol *now = &checker->cubin->symbols[i];

        if (i == checker->cubin->symbol_count || strcmp(now->name, was->name) != 0 ||
            (!was->function && (now->value != was->value || now->size != was->size))) {
            REPORT_CUBIN(checker, "symbol %zu, %s, is not as in the original", i, was->name);
            return;
        }
    }
}

void check_kept_sections(struct checker *checker)
{
    const struct rtfit_cubin *original = checker->options.original;

    for (size_t i = 1; i < original->section_count; i++) {
        const struct section *was = &original->sections[i];

        if (!was->function && !is_data(original, was))
            continue;
        const struct section *now = find_section(checker->cubin, i, was->name);

        if (!now)
            REPORT_CUBIN(checker, "the original's section %s is missing", was->name);
        else if (now->header.sh_flags != was->header.sh_flags ||
                 (!was->function && !starts_alike(now, was)))
            REPORT_CUBIN(checker, "the section %s is not as in the original", was->name);
    }
    check_kept_symbols(checker);
}
