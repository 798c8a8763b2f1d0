/* A cubin's sections: the code of each function, and the memory that is set aside for it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "gpu/binary/cubin.h"

#define CODE_PREFIX ".text."
#define CONSTANT_PREFIX ".nv.constant"
/* Far beyond any GPU, and small enough that no sum of sizes overflows. */
#define MEMORY_LIMIT_BYTES (UINT64_C(1) << 48)

static bool is_code(const struct section *section)
{
    return text_starts_with(section->name, CODE_PREFIX);
}

/* The linker's own sections, such as its table of jumps to functions, are named .nv.SOMETHING. */
static bool holds_stray_code(const struct section *section)
{
    return (section->header.sh_flags & SHF_EXECINSTR) && !text_starts_with(section->name, ".nv.");
}

static bool read_section(struct rtfit_cubin *cubin, size_t names, size_t index,
                         struct rtfit_error *error)
{
    struct section *section = &cubin->sections[index];

    if (!gelf_getshdr(elf_getscn(cubin->elf, index), &section->header))
        return FAIL(error, "section %zu: %s", index, elf_errmsg(-1));
    section->name = elf_strptr(cubin->elf, names, section->header.sh_name);
    if (!section->name)
        return FAIL(error, "section %zu has no name", index);
    /* cubin_header_read has checked that it lies inside. */
    if (!cubin_section_is_empty(section->header.sh_type))
        section->bytes = (const uint8_t *)cubin->info.bytes + section->header.sh_offset;
    return true;
}

static bool add_function(struct rtfit_cubin *cubin, struct section *section,
                         struct rtfit_error *error)
{
    uint64_t size = section->header.sh_size;
    uint64_t instruction_bytes = cubin->info.sm >= 70 ? 16 : 8;

    if (!section->bytes || size > INT32_MAX || size % instruction_bytes != 0)
        return FAIL(error, "section %s does not hold a whole number of instructions",
                    section->name);
    section->function = &cubin->functions[cubin->function_count];
    section->function->header_registers = section->header.sh_info >> 24;
    section->function->public = (struct rtfit_cubin_function){
        .name = section->name + strlen(CODE_PREFIX),
        .cubin = cubin,
        .index = cubin->function_count++,
        .code = section->bytes,
        .code_bytes = (uint32_t)size,
        /* Before sm_90. An attribute, where there is one, has the last word. */
        .registers = section->function->header_registers,
        .stack_bytes = RTFIT_SIZE_UNKNOWN,
    };
    return true;
}

static bool add_functions(struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    size_t count = 0;

    for (size_t i = 0; i < cubin->section_count; i++)
        count += is_code(&cubin->sections[i]);
    cubin->functions = calloc(count + 1, sizeof(*cubin->functions));
    if (!cubin->functions)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < cubin->section_count; i++) {
        struct section *section = &cubin->sections[i];

        if (is_code(section) && !add_function(cubin, section, error))
            return false;
        if (!is_code(section) && holds_stray_code(section))
            return FAIL(error, "section %s holds code but names no function", section->name);
    }
    return true;
}

/* The figure that a section counts towards, or NULL. */
static uint64_t *total_for(struct rtfit_cubin *cubin, const struct section *section)
{
    struct function *owner = cubin_function_in(cubin, section->header.sh_info);
    const char *name = section->name;

    if (text_starts_with(name, CONSTANT_PREFIX)) {
        const char *digits = name + strlen(CONSTANT_PREFIX);
        char *end = NULL;
        unsigned long bank = strtoul(digits, &end, 10);

        if (end == digits || bank >= RTFIT_CONSTANT_BANKS)
            return NULL;
        return owner ? &owner->public.constant_bytes[bank] : &cubin->info.constant_bytes[bank];
    }
    if (strcmp(name, ".nv.global") == 0 || strcmp(name, ".nv.global.init") == 0)
        return &cubin->info.global_bytes;
    if (owner && text_starts_with(name, ".nv.shared."))
        return &owner->public.shared_bytes;
    if (owner && text_starts_with(name, ".nv.local."))
        return &owner->public.local_bytes;
    return NULL;
}

static bool add_memory(struct rtfit_cubin *cubin, const struct section *section,
                       struct rtfit_error *error)
{
    uint64_t *total = total_for(cubin, section);

    if (!total)
        return true;
    if (!checked_add(*total, section->header.sh_size, total) || *total > MEMORY_LIMIT_BYTES)
        return FAIL(error, "section %s claims %" PRIu64 " bytes", section->name,
                    section->header.sh_size);
    return true;
}

bool cubin_read_sections(struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    size_t count = 0;
    size_t names = 0;

    if (elf_getshdrnum(cubin->elf, &count) != 0 || elf_getshdrstrndx(cubin->elf, &names) != 0 ||
        count == 0)
        return FAIL(error, "its section table cannot be read");
    cubin->sections = calloc(count, sizeof(*cubin->sections));
    if (!cubin->sections)
        return FAIL_NO_MEMORY(error);
    cubin->section_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!read_section(cubin, names, i, error))
            return false;
    }
    if (!add_functions(cubin, error))
        return false;
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (!add_memory(cubin, &cubin->sections[i], error))
            return false;
    }
    return true;
}
