/* Reads /proc/PID/smaps, and says what each mapping is. */
#ifndef TARGET_TRACE_SMAPS_H
#define TARGET_TRACE_SMAPS_H

#include <stdint.h>

#include "base/error.h"

/* The columns of struct host_memory. */
enum page_class {
    PAGES_HEAP,
    PAGES_STACK,
    PAGES_LIBRARY,
    PAGES_SHARED,
    PAGES_DMA_BUF,
    PAGES_OTHER,
    PAGES_TRACED,
    PAGE_CLASS_COUNT,
};

struct page_counts {
    uint64_t bytes[PAGE_CLASS_COUNT];
};

/* Equal for two mappings, or descriptors, of the same pages. */
struct file_key {
    uint64_t device;
    uint64_t inode;
};

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    struct file_key file;
    const char *name;
    enum page_class class;
    /* A device's own memory, of which the kernel counts no pages. */
    bool is_device_memory;
    /* Resident pages that belong to a file or to shared memory. */
    uint64_t file_bytes;
    uint64_t anonymous_bytes;
    /* This process's share of its anonymous pages, swapped ones included. */
    uint64_t own_bytes;
    /* How much of that is a share of pages that it has in common with a parent or child. */
    uint64_t inherited_bytes;
    uint64_t resident_bytes;
};

typedef bool mapping_visitor(const struct mapping *mapping, void *context,
                             struct rtfit_error *error);

/* Cuts `text` up. A mapping's name points into it. */
bool smaps_each(char *text, mapping_visitor *visit, void *context, struct rtfit_error *error);

/* The class of the file of this name. */
enum page_class page_class_of_file(const char *name);

#endif
