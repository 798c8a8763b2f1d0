#include "target/trace/file_pages.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_OF_FILE (UINT64_C(1) << 61)
/* Looking through a larger mapping, page by page, would take too long. */
#define LARGEST_WALK_BYTES (UINT64_C(16) << 30)

void file_pages_clear(struct file_pages *pages)
{
    pages->ranges.count = 0;
    pages->unplaced = (struct page_counts){0};
}

static bool same_file(const struct file_range *a, const struct file_range *b)
{
    return a->file.device == b->file.device && a->file.inode == b->file.inode;
}

static bool add_range(struct file_pages *pages, const struct mapping *mapping, uint64_t from,
                      uint64_t bytes, struct rtfit_error *error)
{
    struct file_range range = {mapping->file, mapping->class, false, mapping->offset + from, bytes};

    if (pages->ranges.count > 0) {
        struct file_range *last = &pages->ranges.items[pages->ranges.count - 1];

        if (same_file(last, &range) && !last->anywhere &&
            last->offset + last->bytes == range.offset) {
            last->bytes += bytes;
            return true;
        }
    }
    return ARRAY_PUSH(&pages->ranges, range, error);
}

/* Adds the resident pages one by one, and their size to *found_bytes. */
static bool walk_pagemap(struct file_pages *pages, const struct mapping *mapping, int pagemap,
                         uint64_t *found_bytes, struct rtfit_error *error)
{
    const uint64_t wanted = PAGE_IS_PRESENT | PAGE_IS_OF_FILE;
    uint64_t page_bytes = (uint64_t)getpagesize();
    uint64_t count = (mapping->end - mapping->start) / page_bytes;
    uint64_t entries[1024];

    for (uint64_t page = 0; page < count;) {
        ssize_t size =
            pread(pagemap, entries, min_u64(count - page, COUNT_OF(entries)) * sizeof(entries[0]),
                  (off_t)((mapping->start / page_bytes + page) * sizeof(entries[0])));

        if (size < (ssize_t)sizeof(entries[0]))
            break;
        for (size_t i = 0; i < (size_t)size / sizeof(entries[0]); i++, page++) {
            if ((entries[i] & wanted) != wanted)
                continue;
            if (!add_range(pages, mapping, page * page_bytes, page_bytes, error))
                return false;
            *found_bytes += page_bytes;
        }
    }
    return true;
}

bool file_pages_add_mapping(struct file_pages *pages, const struct mapping *mapping, int pagemap,
                            struct rtfit_error *error)
{
    uint64_t bytes = mapping->end - mapping->start;
    uint64_t found_bytes = 0;
    /* Before Linux 5.3 all dma-bufs have one inode, and a device's offsets need not be unique. */
    bool has_identity = mapping->class != PAGES_OTHER &&
                        !text_starts_with(mapping->name, "anon_inode:") &&
                        (!text_starts_with(mapping->name, "/dev/") ||
                         text_starts_with(mapping->name, "/dev/shm/") ||
                         text_starts_with(mapping->name, "/dev/zero"));
    /* A dma-buf is all there, whether or not it has been touched. */
    uint64_t held_bytes = mapping->class == PAGES_DMA_BUF ? bytes : mapping->file_bytes;

    if (has_identity && held_bytes == bytes)
        return add_range(pages, mapping, 0, bytes, error);
    if (has_identity && held_bytes > 0 && pagemap >= 0 && bytes <= LARGEST_WALK_BYTES &&
        !walk_pagemap(pages, mapping, pagemap, &found_bytes, error))
        return false;
    pages->unplaced.bytes[mapping->class] += excess_u64(held_bytes, found_bytes);
    return true;
}

/* 0 where the kernel does not say. */
static uint64_t dma_buf_bytes(const char *folder, const char *fd)
{
    struct rtfit_error ignored;
    struct file_contents info;
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/fdinfo/%s", folder, fd);
    if (!file_read(path, 1 << 16, &info, &ignored))
        return 0;
    const char *line = strstr(info.bytes, "\nsize:");
    uint64_t bytes = line ? strtoull(line + strlen("\nsize:"), NULL, 10) : 0;

    free(info.bytes);
    return bytes;
}

static bool add_descriptor(struct file_pages *pages, const char *folder, int descriptors,
                           const char *fd, bool *incomplete, struct rtfit_error *error)
{
    char name[64] = {0};
    struct stat status;

    if (readlinkat(descriptors, fd, name, sizeof(name) - 1) < 0)
        return true;
    enum page_class class = page_class_of_file(name);
    bool is_memory = text_starts_with(name, "/memfd:") || text_starts_with(name, "/dev/shm/");

    if ((class != PAGES_DMA_BUF && !is_memory) || fstatat(descriptors, fd, &status, 0) != 0)
        return true;
    struct file_range range = {{status.st_dev, status.st_ino}, class, .anywhere = true};

    range.bytes = is_memory ? (uint64_t)status.st_blocks * 512 : dma_buf_bytes(folder, fd);
    if (!is_memory && range.bytes == 0)
        *incomplete = true;
    return ARRAY_PUSH(&pages->ranges, range, error);
}

bool file_pages_add_descriptors(struct file_pages *pages, const char *folder, bool *incomplete,
                                struct rtfit_error *error)
{
    char path[PATH_MAX];
    bool ok = true;

    snprintf(path, sizeof(path), "%s/fd", folder);
    DIR *descriptors = opendir(path);

    if (!descriptors)
        return true;
    for (const struct dirent *fd = readdir(descriptors); ok && fd; fd = readdir(descriptors))
        ok = add_descriptor(pages, folder, dirfd(descriptors), fd->d_name, incomplete, error);
    closedir(descriptors);
    return ok;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct file_range *a = left;
    const struct file_range *b = right;

    if (a->file.device != b->file.device)
        return a->file.device < b->file.device ? -1 : 1;
    if (a->file.inode != b->file.inode)
        return a->file.inode < b->file.inode ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Of the sorted ranges of one file. */
static uint64_t union_bytes(const struct file_range *ranges, size_t count)
{
    uint64_t placed_bytes = 0;
    uint64_t whole_bytes = 0;
    uint64_t covered_to = 0;

    for (const struct file_range *range = ranges; range < ranges + count; range++) {
        if (range->anywhere) {
            whole_bytes = max_u64(whole_bytes, range->bytes);
            continue;
        }
        placed_bytes +=
            excess_u64(range->offset + range->bytes, max_u64(range->offset, covered_to));
        covered_to = max_u64(covered_to, range->offset + range->bytes);
    }
    return max_u64(placed_bytes, whole_bytes);
}

struct page_counts file_pages_count(struct file_pages *pages)
{
    struct page_counts counts = pages->unplaced;
    struct file_range *ranges = pages->ranges.items;
    size_t count = pages->ranges.count;

    if (count > 0)
        qsort(ranges, count, sizeof(*ranges), compare_ranges);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && same_file(&ranges[first], &ranges[end]))
            end++;
        counts.bytes[ranges[first].class] += union_bytes(ranges + first, end - first);
    }
    return counts;
}
