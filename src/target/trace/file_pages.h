/* The pages of files, shared memory and dma-bufs that a tree has, each counted once. */
#ifndef TARGET_TRACE_FILE_PAGES_H
#define TARGET_TRACE_FILE_PAGES_H

#include "base/array.h"
#include "target/trace/smaps.h"

struct file_range {
    struct file_key file;
    enum page_class class;
    /* The file has `bytes` somewhere, rather than at `offset`. */
    bool anywhere;
    uint64_t offset;
    uint64_t bytes;
};

/* Zero is empty. Free ranges.items. */
struct file_pages {
    ARRAY_OF(struct file_range) ranges;
    /* Pages whose place is unknown. They may be among the ranges too, which errs upwards. */
    struct page_counts unplaced;
};

void file_pages_clear(struct file_pages *pages);

/* `pagemap` is the process's /proc file of that name, or -1. */
bool file_pages_add_mapping(struct file_pages *pages, const struct mapping *mapping, int pagemap,
                            struct rtfit_error *error);

/*
 * Adds the dma-bufs and shared memory that the process has open, mapped or not. `folder` is its
 * folder in /proc. Sets *incomplete where it has a dma-buf whose size the kernel does not give.
 */
bool file_pages_add_descriptors(struct file_pages *pages, const char *folder, bool *incomplete,
                                struct rtfit_error *error);

struct page_counts file_pages_count(struct file_pages *pages);

#endif
