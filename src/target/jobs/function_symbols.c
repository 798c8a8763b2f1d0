#include "target/jobs/function_symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <rtfit/cubin.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define LOADER_HOOK "_dl_debug_state"
#define KEEP_WHOLE \
    "declare it __attribute__((noipa)), name its caller, or mark jobs with <rtfit/job.h>"

struct elf_search {
    const char *path;
    const char *name;
    /* The last part of the name, without parameters. Every symbol that matches holds it. */
    char identifier[256];
    int fd;
    Elf *elf;
    struct function_places *offsets;
};

static bool open_elf(struct elf_search *search)
{
    struct stat status;

    /* Opening a device can change it. */
    if (stat(search->path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    search->fd = open(search->path, O_RDONLY | O_CLOEXEC);
    if (search->fd < 0)
        return false;
    elf_version(EV_CURRENT);
    search->elf = elf_begin(search->fd, ELF_C_READ_MMAP, NULL);
    if (search->elf && elf_kind(search->elf) == ELF_K_ELF)
        return true;
    elf_end(search->elf);
    close(search->fd);
    return false;
}

static void close_elf(struct elf_search *search)
{
    elf_end(search->elf);
    close(search->fd);
}

static void set_identifier(struct elf_search *search)
{
    const char *start = search->name;
    const char *parameters = strrchr(start, '(');
    const char *end = parameters && strchr(parameters, ':') != strchr(parameters, ')') + 1
                          ? parameters
                          : start + strlen(start);
    int depth = 0;

    for (const char *at = start; at < end; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 && *at == ':')
            start = at + 1;
    }
    text_copy(search->identifier, sizeof(search->identifier), start);
    search->identifier[strcspn(search->identifier, "<(")] = '\0';
    /* An operator is mangled as two letters of its own. */
    if (text_starts_with(search->identifier, "operator"))
        *search->identifier = '\0';
}

/* The name may leave out the scopes before it, and the parameters and template arguments after. */
static bool demangled_matches(const char *demangled, const char *name)
{
    int depth = 0;

    for (const char *at = demangled; *at; at++) {
        bool starts_word = at == demangled || at[-1] == ':' || at[-1] == ' ';

        if (depth == 0 && starts_word && text_starts_with(at, name) &&
            strchr("(<[ ", at[strlen(name)]) && !strstr(at + strlen(name), ")::") &&
            !strstr(at + strlen(name), ">::"))
            return true;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return false;
}

/* The compiler's copies of a function have its name and a suffix, such as ".constprop.0". */
static bool symbol_matches(const struct elf_search *search, const char *symbol)
{
    size_t length = strcspn(symbol, ".@");

    if (!strstr(symbol, search->identifier))
        return false;
    if (strcmp(symbol, search->name) == 0 ||
        (strlen(search->name) == length && strncmp(symbol, search->name, length) == 0))
        return true;
    /* Thunks and guards (_ZT, _ZG) and the lambdas of a function (_ZZ) have its name too. */
    if (!text_starts_with(symbol, "_Z") || strchr("TGZ", symbol[2]))
        return false;
    char *plain = strndup(symbol, length);
    char *demangled = plain ? rtfit_demangle(plain) : NULL;
    bool matches = demangled && demangled_matches(demangled, search->name);

    free(demangled);
    free(plain);
    return matches;
}

static uint64_t file_offset(Elf *elf, uint64_t address)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
            address - segment.p_vaddr < segment.p_filesz)
            return segment.p_offset + (address - segment.p_vaddr);
    }
    return 0;
}

static bool add_entry(struct elf_search *search, const GElf_Sym *symbol, const char *text,
                      struct rtfit_error *error)
{
    struct function_places *offsets = search->offsets;
    uint64_t offset = file_offset(search->elf, symbol->st_value);

    if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return FAIL(error,
                    "%s in %s is one of several versions, chosen as the program loads; name its "
                    "caller",
                    search->name, search->path);
    if (strstr(text, ".part.") && strcmp(text, search->name) != 0)
        return FAIL(error, "%s is partly inlined in %s, so its calls cannot be seen; " KEEP_WHOLE,
                    search->name, search->path);
    /* These are pieces of its body, and not ways into it. */
    if (offset == 0 || strstr(text, ".cold") || strstr(text, "._omp_fn") ||
        strstr(text, ".omp_outlined"))
        return true;
    for (size_t i = 0; i < offsets->count; i++) {
        if (offsets->entries[i] == offset)
            return true;
    }
    if (offsets->count == MAX_FUNCTION_ENTRIES)
        return FAIL(error,
                    "more than %d functions in %s are called %s; give one's full name as nm "
                    "prints it, such as %s",
                    MAX_FUNCTION_ENTRIES, search->path, search->name, text);
    offsets->entries[offsets->count++] = offset;
    return true;
}

static bool search_table(struct elf_search *search, Elf_Scn *table, const GElf_Shdr *header,
                         struct rtfit_error *error)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *text = elf_strptr(search->elf, header->sh_link, symbol.st_name);

        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF || !text)
            continue;
        if (strcmp(text, LOADER_HOOK) == 0)
            search->offsets->loader_hook = file_offset(search->elf, symbol.st_value);
        if (symbol_matches(search, text) && !add_entry(search, &symbol, text, error))
            return false;
    }
    return true;
}

static bool search_tables(struct elf_search *search, struct rtfit_error *error)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(search->elf, section));) {
        GElf_Shdr header;

        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) &&
            !search_table(search, section, &header, error))
            return false;
    }
    return true;
}

static bool die_matches(const struct elf_search *search, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    const char *name = dwarf_diename(die);

    /* A C++ function that is local to its file has no linkage name. */
    return linked ? symbol_matches(search, linked) : name && strcmp(name, search->identifier) == 0;
}

/* A function that is inlined into itself, as a recursive one may be, is still entered. */
static bool has_inlined_copy(const struct elf_search *search, Dwarf_Die *parent)
{
    Dwarf_Die die;

    for (int step = dwarf_child(parent, &die); step == 0; step = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);

        if (tag == DW_TAG_inlined_subroutine && die_matches(search, &die))
            return true;
        if (dwarf_haschildren(&die) > 0 &&
            (tag != DW_TAG_subprogram || !die_matches(search, &die)) &&
            has_inlined_copy(search, &die))
            return true;
    }
    return false;
}

/* Walking the debug information is slow, so first see whether it has the name at all. */
static bool may_describe(const struct elf_search *search, Dwarf *dwarf)
{
    size_t length;
    const char *text;

    /* Names as short as an offset are kept in place, and not among the strings. */
    if (search->offsets->count > 0 || strlen(search->identifier) < sizeof(uint32_t))
        return true;
    for (Dwarf_Off at = 0; (text = dwarf_getstring(dwarf, at, &length)); at += length + 1) {
        if (text_ends_with(text, search->identifier))
            return true;
    }
    return false;
}

static bool is_inlined(const struct elf_search *search)
{
    Dwarf *dwarf = dwarf_begin_elf(search->elf, DWARF_C_READ, NULL);
    bool found = false;
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;

    if (dwarf && may_describe(search, dwarf)) {
        while (!found && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0)
            found = has_inlined_copy(search, &root);
    }
    dwarf_end(dwarf);
    return found;
}

bool find_function_symbols(const char *path, const char *name, struct function_places *offsets,
                           struct rtfit_error *error)
{
    struct elf_search search = {path, name, .offsets = offsets};

    *offsets = (struct function_places){0};
    if (!open_elf(&search))
        return true;
    set_identifier(&search);
    bool ok =
        search_tables(&search, error) &&
        (!is_inlined(&search) ||
         FAIL(error, "%s is inlined in %s, so its calls cannot be seen; " KEEP_WHOLE, name, path));

    close_elf(&search);
    return ok;
}

bool file_is_stripped(const char *path)
{
    struct elf_search search = {path};
    bool has_symbols = false;

    if (!open_elf(&search))
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(search.elf, section));) {
        GElf_Shdr header;

        has_symbols |= gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB;
    }
    close_elf(&search);
    return !has_symbols;
}
