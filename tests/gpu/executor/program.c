/* Puts a cubin's sections where a driver would. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static struct routine *routine_named(const struct program *program, const char *name)
{
    const struct rtfit_cubin_function *function = rtfit_cubin_find_function(program->cubin, name);

    return function ? &program->routines[function->index] : NULL;
}

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static bool place_code(struct program *program, const char *name, const GElf_Shdr *header,
                       struct extent *place, struct rtfit_error *error)
{
    struct routine *routine = routine_named(program, name);
    uint32_t header_registers = header->sh_info >> 24;

    if (!routine || header->sh_size >> CODE_WINDOW_BITS)
        return FAIL(error, "the code of %s has no symbol, or is too long", name);
    if (header_registers && header_registers != routine->function->registers)
        return FAIL(error, "%s has %u registers by its section and %u by its attribute", name,
                    header_registers, routine->function->registers);
    *place = (struct extent){code_address(routine->function->index), header->sh_size,
                             program->image + header->sh_offset};
    routine->steps = calloc(header->sh_size / RTFIT_SASS_INSTRUCTION_BYTES + 1, sizeof(void *));
    return routine->steps || FAIL_NO_MEMORY(error);
}

static bool place_data(struct program *program, const GElf_Shdr *header, bool initialized,
                       struct extent *place, struct rtfit_error *error)
{
    if (!program->memory.allocate(program->memory.owner, header->sh_size, place))
        return FAIL_NO_MEMORY(error);
    if (initialized)
        memcpy(place->contents, program->image + header->sh_offset, header->sh_size);
    return true;
}

/* `name` is the bank's number, and a dot and a function's name where the bank is its own. */
static bool place_bank(struct program *program, const char *name, const GElf_Shdr *header,
                       struct extent *place, struct rtfit_error *error)
{
    char *end;
    unsigned long bank = strtoul(name, &end, 10);
    struct routine *owner = *end ? routine_named(program, end + 1) : NULL;

    if (bank >= RTFIT_CONSTANT_BANKS || (*end && !owner))
        return FAIL(error, "the constant bank %s belongs to nothing", name);
    if (owner)
        *place = (struct extent){0, header->sh_size, program->image + header->sh_offset};
    else if (!place_data(program, header, true, place, error))
        return false;
    (owner ? owner->banks : program->banks)[bank] = *place;
    return true;
}

static bool place_section(struct program *program, const char *name, const GElf_Shdr *header,
                          struct extent *place, struct rtfit_error *error)
{
    const char *code = after_prefix(name, ".text.");
    const char *bank = after_prefix(name, ".nv.constant");
    const char *shared = after_prefix(name, ".nv.shared.");

    if (code)
        return place_code(program, code, header, place, error);
    if (bank)
        return place_bank(program, bank, header, place, error);
    if (after_prefix(name, ".nv.global"))
        return place_data(program, header, strcmp(name, ".nv.global.init") == 0, place, error);
    if (shared && routine_named(program, shared))
        routine_named(program, shared)->shared_bytes = header->sh_size;
    return true;
}

static bool place_sections(struct program *program, struct rtfit_error *error)
{
    size_t names;

    program->elf = elf_memory((char *)program->image, program->size);
    if (!program->elf || elf_getshdrstrndx(program->elf, &names) != 0 ||
        elf_getshdrnum(program->elf, &program->section_count) != 0)
        return FAIL(error, "%s", elf_errmsg(-1));
    program->sections = calloc(program->section_count, sizeof(struct extent));
    if (!program->sections)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 1; i < program->section_count; i++) {
        Elf_Scn *section = elf_getscn(program->elf, i);
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(program->elf, names, header.sh_name) : NULL;

        if (!name)
            return FAIL(error, "section %zu has no name", i);
        if (header.sh_type == SHT_SYMTAB) {
            program->symbols = elf_getdata(section, NULL);
            program->symbol_names = header.sh_link;
        }
        if (header.sh_size && !place_section(program, name, &header, &program->sections[i], error))
            return false;
    }
    return true;
}

static bool load(struct program *program, const void *image, struct rtfit_error *error)
{
    program->image = malloc(program->size);
    if (!program->image)
        return FAIL_NO_MEMORY(error);
    memcpy(program->image, image, program->size);
    if (!rtfit_cubin_open(program->image, program->size, &program->cubin, error) ||
        !rtfit_sass_isa_get(rtfit_cubin_info(program->cubin)->sm, &program->isa, error))
        return false;
    size_t count = rtfit_cubin_function_count(program->cubin);

    program->routines = calloc(count + 1, sizeof(struct routine));
    if (!program->routines)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        program->routines[i].function = rtfit_cubin_function_at(program->cubin, i);
    return place_sections(program, error) && program_relocate(program, error);
}

bool program_load(const void *image, size_t size, const struct global_memory *memory,
                  struct program **program, struct rtfit_error *error)
{
    *program = calloc(1, sizeof(**program));
    if (!*program)
        return FAIL_NO_MEMORY(error);
    (*program)->size = size;
    (*program)->memory = *memory;
    if (load(*program, image, error))
        return true;
    program_free(*program);
    *program = NULL;
    return false;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    for (struct routine *routine = program->routines; routine && routine->function; routine++) {
        size_t count = routine->function->code_bytes / RTFIT_SASS_INSTRUCTION_BYTES;

        for (size_t i = 0; routine->steps && i < count; i++)
            free(routine->steps[i]);
        free(routine->steps);
    }
    elf_end(program->elf);
    rtfit_cubin_close(program->cubin);
    free(program->routines);
    free(program->sections);
    free(program->image);
    free(program);
}

const struct rtfit_cubin *program_cubin(const struct program *program)
{
    return program->cubin;
}

bool program_find_variable(const struct program *program, const char *name, struct extent *extent)
{
    GElf_Sym symbol;

    for (int i = 1; gelf_getsym(program->symbols, i, &symbol); i++) {
        const char *found = elf_strptr(program->elf, program->symbol_names, symbol.st_name);

        if (!found || strcmp(found, name) != 0 || symbol.st_shndx >= program->section_count ||
            GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            continue;
        const struct extent *section = &program->sections[symbol.st_shndx];

        if (!section->address)
            return false;
        *extent = (struct extent){section->address + symbol.st_value, symbol.st_size,
                                  section->contents + symbol.st_value};
        return true;
    }
    return false;
}
