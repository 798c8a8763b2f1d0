#include "target/trace/smaps.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

/* glibc's guard is a page, or 64 KiB on aarch64. What precedes a malloc arena is far larger. */
#define LARGEST_GUARD_BYTES (64 * 1024)

enum field {
    RSS,
    PSS,
    ANONYMOUS,
    CLEAN,
    DIRTY,
    SWAPPED,
    OWN_HUGE,
    SHARED_HUGE,
    FIELD_COUNT
};

static const char *const labels[FIELD_COUNT] = {
    [RSS] = "Rss:",
    [PSS] = "Pss:",
    [ANONYMOUS] = "Anonymous:",
    [CLEAN] = "Private_Clean:",
    [DIRTY] = "Private_Dirty:",
    [SWAPPED] = "SwapPss:",
    [OWN_HUGE] = "Private_Hugetlb:",
    [SHARED_HUGE] = "Shared_Hugetlb:",
};

struct parser {
    struct mapping mapping;
    uint64_t fields[FIELD_COUNT];
    /* Where the last mapping ended, if that was a guard. */
    uint64_t guard_end;
};

enum page_class page_class_of_file(const char *name)
{
    if (text_starts_with(name, "/dmabuf") || text_starts_with(name, "anon_inode:dmabuf"))
        return PAGES_DMA_BUF;
    if (text_starts_with(name, "/dev/") || text_starts_with(name, "/SYSV") ||
        text_starts_with(name, "/memfd:") || text_starts_with(name, "[anon_shmem:") ||
        text_starts_with(name, "/anon_hugepage") || text_starts_with(name, "anon_inode:"))
        return PAGES_SHARED;
    return name[0] == '/' ? PAGES_LIBRARY : PAGES_OTHER;
}

static enum page_class classify(const struct mapping *mapping, uint64_t guard_end)
{
    const char *name = mapping->name;

    if (text_starts_with(name, "[stack") || (!name[0] && mapping->start == guard_end))
        return PAGES_STACK;
    if (!name[0] || text_starts_with(name, "[heap") || text_starts_with(name, "[anon:"))
        return PAGES_HEAP;
    return page_class_of_file(name);
}

/* Reads a number and steps over the character after it. */
static uint64_t take_number(char **text, int base)
{
    uint64_t value = strtoull(*text, text, base);

    *text += **text != '\0';
    return value;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE NAME" */
static void read_heading(struct parser *parser, char *line)
{
    struct mapping mapping = {0};

    mapping.start = take_number(&line, 16);
    mapping.end = take_number(&line, 16);
    bool inaccessible = text_starts_with(line, "---");

    line += strcspn(line, " ");
    mapping.offset = take_number(&line, 16);
    unsigned major_number = (unsigned)take_number(&line, 16);
    unsigned minor_number = (unsigned)take_number(&line, 16);

    mapping.file.inode = take_number(&line, 10);
    mapping.name = line + strspn(line, " ");
    /* A System V segment shows its id as the inode, which another file may have too. */
    if (!text_starts_with(mapping.name, "/SYSV"))
        mapping.file.device = makedev(major_number, minor_number);
    mapping.class = classify(&mapping, parser->guard_end);
    *parser = (struct parser){.mapping = mapping};
    if (inaccessible && !mapping.name[0] && mapping.end - mapping.start <= LARGEST_GUARD_BYTES)
        parser->guard_end = mapping.end;
}

static void read_field(struct parser *parser, const char *line)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (line[0] == labels[i][0] && text_starts_with(line, labels[i]))
            parser->fields[i] = strtoull(line + strlen(labels[i]), NULL, 10) * 1024;
    }
}

/*
 * A proportional share is right for anonymous pages, which only the tree itself can have. It is
 * too low for a file's, which other programs map too.
 */
static void finish_mapping(struct parser *parser, const char *flags)
{
    const uint64_t *fields = parser->fields;
    struct mapping *mapping = &parser->mapping;
    uint64_t share = min_u64(fields[ANONYMOUS], fields[PSS]);

    mapping->is_device_memory = mapping->class == PAGES_SHARED && strstr(flags, " pf");
    mapping->resident_bytes = fields[RSS] + fields[OWN_HUGE] + fields[SHARED_HUGE];
    mapping->file_bytes = excess_u64(fields[RSS], fields[ANONYMOUS]);
    mapping->anonymous_bytes = fields[ANONYMOUS];
    mapping->own_bytes = share + fields[SWAPPED] + fields[OWN_HUGE] + fields[SHARED_HUGE];
    mapping->inherited_bytes = excess_u64(share, fields[CLEAN] + fields[DIRTY]);
}

bool smaps_each(char *text, mapping_visitor *visit, void *context, struct rtfit_error *error)
{
    struct parser parser = {0};

    for (char *line = strsep(&text, "\n"); line; line = strsep(&text, "\n")) {
        if (line[0] && (line[0] < 'A' || line[0] > 'Z')) {
            read_heading(&parser, line);
        } else if (!text_starts_with(line, "VmFlags:")) {
            read_field(&parser, line);
        } else if (parser.mapping.name) {
            finish_mapping(&parser, line);
            if (!visit(&parser.mapping, context, error))
                return false;
        }
    }
    return true;
}
