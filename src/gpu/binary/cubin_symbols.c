/* A cubin's symbols, which tell kernels from device functions and mark the subroutines. */
#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"

/* In st_other. */
#define SYMBOL_IS_KERNEL 0x10

static const struct section *find_section(const struct rtfit_cubin *cubin, uint32_t type)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (cubin->sections[i].header.sh_type == type)
            return &cubin->sections[i];
    }
    return NULL;
}

/* Section numbers that do not fit in a symbol are in a table beside the symbols. */
static uint32_t section_of(const Elf64_Sym *entry, size_t index, const struct section *extended)
{
    if (entry->st_shndx < SHN_LORESERVE)
        return entry->st_shndx;
    if (entry->st_shndx == SHN_XINDEX && extended &&
        index < extended->header.sh_size / sizeof(uint32_t))
        return load_u32(extended->bytes + index * sizeof(uint32_t));
    return SHN_UNDEF;
}

static bool add_to_function(struct symbol *symbol, const Elf64_Sym *entry,
                            struct rtfit_error *error)
{
    struct function *function = symbol->function;

    if (!range_fits(symbol->value, symbol->size, function->public.code_bytes))
        return FAIL(error, "the function %s lies outside its section", symbol->name);
    if (symbol->value == 0) {
        symbol->names_function = true;
        function->has_symbol = true;
        function->public.is_kernel |= (entry->st_other & SYMBOL_IS_KERNEL) != 0;
        return true;
    }
    struct rtfit_cubin_subroutine subroutine = {symbol->name, (uint32_t)symbol->value,
                                                (uint32_t)symbol->size};

    return ARRAY_PUSH(&function->subroutines, subroutine, error);
}

static bool read_symbol(struct rtfit_cubin *cubin, const struct section *table,
                        const struct section *extended, size_t index, struct rtfit_error *error)
{
    struct symbol *symbol = &cubin->symbols[index];
    Elf64_Sym entry;

    memcpy(&entry, table->bytes + index * sizeof(entry), sizeof(entry));
    *symbol = (struct symbol){
        .name = elf_strptr(cubin->elf, table->header.sh_link, entry.st_name),
        .value = entry.st_value,
        .size = entry.st_size,
        .is_function = ELF64_ST_TYPE(entry.st_info) == STT_FUNC,
        .function = cubin_function_in(cubin, section_of(&entry, index, extended)),
    };
    if (!symbol->name)
        return FAIL(error, "symbol %zu has no name", index);
    if (!symbol->is_function)
        return true;
    if (symbol->function)
        return add_to_function(symbol, &entry, error);
    if (entry.st_shndx != SHN_UNDEF && (entry.st_other & SYMBOL_IS_KERNEL))
        return FAIL(error, "the kernel %s has no code section", symbol->name);
    return true;
}

bool cubin_read_symbols(struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    const struct section *table = find_section(cubin, SHT_SYMTAB);
    const struct section *extended = find_section(cubin, SHT_SYMTAB_SHNDX);
    size_t count = table ? table->header.sh_size / sizeof(Elf64_Sym) : 0;

    cubin->symbols = calloc(count + 1, sizeof(*cubin->symbols));
    if (!cubin->symbols)
        return FAIL_NO_MEMORY(error);
    for (; cubin->symbol_count < count; cubin->symbol_count++) {
        if (!read_symbol(cubin, table, extended, cubin->symbol_count, error))
            return false;
    }
    for (size_t i = 0; i < cubin->function_count; i++) {
        if (!cubin->functions[i].has_symbol)
            return FAIL(error, "the function %s has no symbol", cubin->functions[i].public.name);
    }
    return true;
}
