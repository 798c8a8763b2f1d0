#include "target/trace/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <rtfit/cubin.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct symbol_file {
    char *path;
    bool opened;
    Dwfl *session;
    /* NULL where the file cannot be read. */
    Dwfl_Module *module;
};

struct source_line {
    const char *path;
    Dwarf_Word number;
};

/* The standard search would also ask a debuginfod server, which a recording must not wait for. */
static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};

bool symbols_add_file(struct symbols *symbols, const char *path, size_t *file,
                      struct rtfit_error *error)
{
    for (*file = 0; *file < symbols->files.count; ++*file) {
        if (strcmp(symbols->files.items[*file].path, path) == 0)
            return true;
    }
    if (!ARRAY_PUSH(&symbols->files, (struct symbol_file){0}, error))
        return false;
    symbols->files.items[*file].path = strdup(path);
    if (symbols->files.items[*file].path)
        return true;
    symbols->files.count--;
    return FAIL_NO_MEMORY(error);
}

static void open_file(struct symbol_file *file)
{
    file->opened = true;
    file->session = dwfl_begin(&callbacks);
    if (!file->session)
        return;
    file->module = dwfl_report_elf(file->session, file->path, file->path, -1, 0, true);
    dwfl_report_end(file->session, NULL, NULL);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

static void print_function(const char *name, FILE *out)
{
    char *readable = rtfit_demangle(name);
    const char *shown = readable ? readable : name;

    /* Without the symbol's version. */
    fprintf(out, "%.*s", (int)strcspn(shown, "@"), shown);
    free(readable);
}

static void print_source_frame(const char *function, struct source_line line, FILE *out)
{
    /* The inline functions of <rtfit/trace.h> are the hooks' frames, not the program's. */
    if (text_starts_with(function, "rtfit_trace_"))
        return;
    print_function(function, out);
    fprintf(out, " at %s:%" PRIu64 "\n", file_name(line.path), line.number);
}

static const char *inlined_name(Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));

    return name ? name : dwarf_diename(scope);
}

/* Where the inlined function was called. Leaves `line` alone where that is not said. */
static void find_call_line(Dwarf_Die *unit, Dwarf_Die *scope, struct source_line *line)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file;
    Dwarf_Word number;

    if (dwarf_getsrcfiles(unit, &files, NULL) != 0 ||
        dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &number) != 0)
        return;
    const char *path = dwarf_filesrc(files, file, NULL, NULL);

    if (path)
        *line = (struct source_line){path, number};
}

/* Prints the inlined functions at `pc`, and moves `line` out to the function that holds them. */
static void print_inlined(Dwfl_Module *module, Dwarf_Addr pc, struct source_line *line, FILE *out)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = dwfl_module_addrdie(module, pc, &bias);
    Dwarf_Die *innermost = NULL;
    Dwarf_Die *scopes = NULL;
    int count = unit && dwarf_getscopes(unit, pc - bias, &innermost) > 0
                    ? dwarf_getscopes_die(innermost, &scopes)
                    : 0;

    for (int i = 0; i < count; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine || !inlined_name(&scopes[i]))
            continue;
        print_source_frame(inlined_name(&scopes[i]), *line, out);
        find_call_line(unit, &scopes[i], line);
    }
    free(scopes);
    free(innermost);
}

static struct source_line find_line(Dwfl_Module *module, Dwarf_Addr pc)
{
    Dwfl_Line *row = dwfl_module_getsrc(module, pc);
    int number = 0;
    const char *path = row ? dwfl_lineinfo(row, NULL, &number, NULL, NULL, NULL) : NULL;

    return (struct source_line){path, (Dwarf_Word)number};
}

/* NULL unless a symbol covers `pc`: in a stripped file the nearest one is some other function. */
static const char *find_function(Dwfl_Module *module, Dwarf_Addr pc)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        module ? dwfl_module_addrinfo(module, pc, &offset, &symbol, NULL, NULL, NULL) : NULL;

    return name && offset < symbol.st_size ? name : NULL;
}

void symbols_print(struct symbols *symbols, size_t file, uint64_t address, FILE *out)
{
    struct symbol_file *object = &symbols->files.items[file];
    Dwarf_Addr pc = address - 1;

    if (!object->opened)
        open_file(object);
    const char *function = find_function(object->module, pc);
    struct source_line line = function ? find_line(object->module, pc) : (struct source_line){0};

    if (line.path) {
        print_inlined(object->module, pc, &line, out);
        print_source_frame(function, line, out);
        return;
    }
    if (function) {
        print_function(function, out);
        fputs(" in ", out);
    }
    fprintf(out, "%s+0x%" PRIx64 "\n", file_name(object->path), pc);
}

void symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->files.count; i++) {
        dwfl_end(symbols->files.items[i].session);
        free(symbols->files.items[i].path);
    }
    free(symbols->files.items);
}
