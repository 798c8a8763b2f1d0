/* The inside of a cubin, shared by the files that each read one part of it. */
#ifndef GPU_BINARY_CUBIN_H
#define GPU_BINARY_CUBIN_H

#include <gelf.h>
#include <rtfit/cubin.h>

#include "base/array.h"
#include "gpu/binary/cubin_header.h"

/* A function, and the arrays that its public part points into once the cubin is read. */
struct function {
    struct rtfit_cubin_function public;
    bool has_symbol;
    /* Before sm_90: the count in its section's header, which leaves out its callees'. Else 0. */
    uint32_t header_registers;
    /* Its own .nv.info section, or NULL. */
    const struct section *attributes;
    ARRAY_OF(struct rtfit_cubin_parameter) parameters;
    ARRAY_OF(struct rtfit_cubin_relocation) relocations;
    ARRAY_OF(struct rtfit_cubin_jump_table) jump_tables;
    ARRAY_OF(struct rtfit_cubin_subroutine) subroutines;
};

struct section {
    const char *name;
    GElf_Shdr header;
    /* NULL where it takes no room in the file. */
    const uint8_t *bytes;
    /* The function whose code it is, or NULL. */
    struct function *function;
};

struct symbol {
    const char *name;
    uint64_t value;
    uint64_t size;
    bool is_function;
    /* It names the function, and not a subroutine or a label inside it. */
    bool names_function;
    /* The function whose code holds it, or NULL. */
    struct function *function;
};

struct rtfit_cubin {
    struct rtfit_cubin_info info;
    struct cubin_header header;
    /* Empty where the bytes are the caller's. */
    struct held_bytes held;
    Elf *elf;
    struct section *sections;
    size_t section_count;
    struct symbol *symbols;
    size_t symbol_count;
    struct function *functions;
    size_t function_count;
};

/* The function whose code is the section of that number, or NULL. */
static inline struct function *cubin_function_in(const struct rtfit_cubin *cubin, uint64_t section)
{
    return section < cubin->section_count ? cubin->sections[section].function : NULL;
}

/* The steps of opening one, in their order. Each has a file of its own. */
bool cubin_read_sections(struct rtfit_cubin *cubin, struct rtfit_error *error);
bool cubin_read_symbols(struct rtfit_cubin *cubin, struct rtfit_error *error);
bool cubin_read_attributes(struct rtfit_cubin *cubin, struct rtfit_error *error);
bool cubin_read_relocations(struct rtfit_cubin *cubin, struct rtfit_error *error);

/* How many entries a REL or RELA section has: 0 for any other. */
size_t cubin_relocation_count(const struct section *section);
/* Reads one of them, and checks that its symbol exists. */
bool cubin_relocation_at(const struct rtfit_cubin *cubin, const struct section *section,
                         size_t index, GElf_Rela *entry, struct rtfit_error *error);

#endif
