#include "target/jobs/function_search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

struct searched_file {
    char device[16];
    uint64_t inode;
    struct function_places offsets;
};

/* A line of /proc/PID/maps. */
struct mapped_file {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    struct searched_file key;
    bool is_executable;
    const char *path;
};

static bool parse_mapping(char *line, struct mapped_file *mapping)
{
    char *rest = line;

    mapping->start = strtoull(rest, &rest, 16);
    mapping->end = strtoull(rest + 1, &rest, 16);
    rest += strspn(rest, " ");
    mapping->is_executable = memchr(rest, 'x', strcspn(rest, " ")) != NULL;
    rest += strcspn(rest, " ");
    mapping->offset = strtoull(rest, &rest, 16);
    rest += strspn(rest, " ");
    text_copy(mapping->key.device, sizeof(mapping->key.device), strsep(&rest, " "));
    if (!rest)
        return false;
    mapping->key.inode = strtoull(rest, &rest, 10);
    mapping->path = text_trim(rest);
    /* What rtfit has put into the process is not the program's. */
    return mapping->key.inode != 0 && *mapping->path == '/' &&
           !strstr(mapping->path, "/lib/rtfit/");
}

static bool search_file(struct function_search *search, const struct mapped_file *mapping,
                        struct function_places *offsets, struct rtfit_error *error)
{
    struct searched_file file = mapping->key;

    for (size_t i = 0; i < search->files.count; i++) {
        const struct searched_file *known = &search->files.items[i];

        if (known->inode == file.inode && strcmp(known->device, file.device) == 0) {
            *offsets = known->offsets;
            return true;
        }
    }
    if (!find_function_symbols(mapping->path, search->name, &file.offsets, error))
        return false;
    *offsets = file.offsets;
    return ARRAY_PUSH(&search->files, file, error);
}

/* 0 where the mapping does not hold that offset. */
static uint64_t address_of(const struct mapped_file *mapping, uint64_t offset)
{
    bool inside = offset > 0 && offset >= mapping->offset &&
                  offset - mapping->offset < mapping->end - mapping->start;

    return inside ? mapping->start + (offset - mapping->offset) : 0;
}

static bool search_mapping(struct function_search *search, const struct mapped_file *mapping,
                           struct function_places *addresses, struct rtfit_error *error)
{
    struct function_places offsets;

    if (!search_file(search, mapping, &offsets, error))
        return false;
    if (addresses->loader_hook == 0)
        addresses->loader_hook = address_of(mapping, offsets.loader_hook);
    for (size_t i = 0; i < offsets.count; i++) {
        uint64_t address = address_of(mapping, offsets.entries[i]);

        if (address == 0)
            continue;
        if (addresses->count == MAX_FUNCTION_ENTRIES)
            return FAIL(error,
                        "more than %d of the program's files have a function %s; name one that "
                        "is the job's alone",
                        MAX_FUNCTION_ENTRIES, search->name);
        addresses->entries[addresses->count++] = address;
    }
    return true;
}

/* Searches the executable mappings, or else only the one that holds `inside`. */
static bool search_maps(struct function_search *search, pid_t pid, uint64_t inside,
                        struct address_range *range, struct function_places *addresses,
                        struct rtfit_error *error)
{
    char path[64];
    char *line = NULL;
    size_t size = 0;
    bool ok = true;

    *addresses = (struct function_places){0};
    snprintf(path, sizeof(path), "/proc/%d/maps", pid);
    FILE *maps = fopen(path, "re");

    if (!maps)
        return errno == ENOENT || errno == ESRCH || FAIL_ERRNO(error, "cannot read %s", path);
    while (ok && getline(&line, &size, maps) > 0) {
        struct mapped_file mapping = {0};
        bool is_file = parse_mapping(line, &mapping);
        bool wanted =
            range ? mapping.start <= inside && inside < mapping.end : mapping.is_executable;

        if (wanted && range)
            *range = (struct address_range){mapping.start, mapping.end};
        if (wanted && is_file)
            ok = search_mapping(search, &mapping, addresses, error);
    }
    free(line);
    fclose(maps);
    return ok;
}

bool function_search_process(struct function_search *search, pid_t pid,
                             struct function_places *addresses, struct rtfit_error *error)
{
    return search_maps(search, pid, 0, NULL, addresses, error);
}

bool function_search_around(struct function_search *search, uint64_t address,
                            struct address_range *range, struct function_places *addresses,
                            struct rtfit_error *error)
{
    *range = (struct address_range){0};
    return search_maps(search, getpid(), address, range, addresses, error);
}

void function_search_release(struct function_search *search)
{
    free(search->files.items);
    *search = (struct function_search){0};
}
