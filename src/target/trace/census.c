#include "target/trace/census.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "target/trace/channel.h"

#define SMAPS_LIMIT_BYTES (UINT64_C(1) << 30)

struct count {
    struct census *census;
    struct counted_process *process;
    int pagemap;
    bool alone;
    /* What the mappings add up to. */
    struct trace_usage sum;
};

void census_clear(struct census *census)
{
    for (size_t i = 0; i < census->processes.count; i++)
        free(census->processes.items[i].mappings.items);
    census->processes.count = 0;
    file_pages_clear(&census->files);
}

void census_free(struct census *census)
{
    census_clear(census);
    free(census->processes.items);
    free(census->files.ranges.items);
}

static bool is_channel(const struct census *census, const struct mapping *mapping)
{
    return text_starts_with(mapping->name, "/SYSV") &&
           mapping->file.inode == (uint64_t)census->channel_id;
}

static bool keep_mapping(struct counted_process *process, const struct mapping *mapping,
                         struct rtfit_error *error)
{
    bool is_shared = mapping->class == PAGES_SHARED || mapping->class == PAGES_DMA_BUF;
    struct host_mapping kept = {mapping->start, mapping->end, mapping->resident_bytes,
                                is_shared ? mapping->file_bytes : mapping->own_bytes,
                                mapping->class};

    if (mapping->class == PAGES_LIBRARY)
        return true;
    return ARRAY_PUSH(&process->mappings, kept, error);
}

static bool count_mapping(const struct mapping *mapping, void *context, struct rtfit_error *error)
{
    struct count *count = context;
    struct counted_process *process = count->process;
    int pagemap = count->alone && mapping->class == PAGES_LIBRARY ? -1 : count->pagemap;

    count->sum.anonymous_bytes += mapping->anonymous_bytes;
    count->sum.file_bytes += mapping->file_bytes;
    count->sum.shared_bytes += mapping->class == PAGES_SHARED ? mapping->file_bytes : 0;
    if (is_channel(count->census, mapping))
        return true;
    process->pages.own.bytes[mapping->class] += mapping->own_bytes;
    process->pages.inherited_bytes += mapping->inherited_bytes;
    process->loaded_apis |= 1U << trace_api_of_library(mapping->name);
    if (mapping->is_device_memory && text_starts_with(mapping->name, "/dev/"))
        text_copy(process->device, sizeof(process->device), mapping->name);
    return keep_mapping(process, mapping, error) &&
           file_pages_add_mapping(&count->census->files, mapping, pagemap, error);
}

/* The status of a setuid or undumpable process is all that can be read. */
static void count_from_status(struct census *census, struct counted_process *process)
{
    const struct trace_usage *usage = &process->pages.process.usage;

    process->pages.own.bytes[PAGES_HEAP] = usage->anonymous_bytes;
    census->files.unplaced.bytes[PAGES_LIBRARY] += usage->file_bytes;
    census->files.unplaced.bytes[PAGES_SHARED] += usage->shared_bytes;
    process->shortfall = "does not let its mappings be read, so any dma-bufs that it has were not "
                         "counted; record it as root";
}

/*
 * Later growth is measured from here, so it has to be the moment of the count and not that of the
 * status. To the kernel a file on tmpfs is shared memory too, which a mapping does not show.
 */
static void update_usage(struct trace_usage *usage, const struct trace_usage *sum)
{
    usage->anonymous_bytes = sum->anonymous_bytes;
    usage->shared_bytes = min_u64(max_u64(usage->shared_bytes, sum->shared_bytes), sum->file_bytes);
    usage->file_bytes = sum->file_bytes - usage->shared_bytes;
}

static bool count_process(struct count *count, const char *folder, struct rtfit_error *error)
{
    struct file_contents smaps;
    char path[PATH_MAX];
    bool incomplete = false;

    snprintf(path, sizeof(path), "%s/smaps", folder);
    if (!file_read(path, SMAPS_LIMIT_BYTES, &smaps, error)) {
        bool has_gone = error->system_error == ESRCH || access(folder, F_OK) != 0;

        if (!has_gone)
            count_from_status(count->census, count->process);
        return true;
    }
    snprintf(path, sizeof(path), "%s/pagemap", folder);
    count->pagemap = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = smaps_each(smaps.bytes, count_mapping, count, error) &&
              file_pages_add_descriptors(&count->census->files, folder, &incomplete, error);

    update_usage(&count->process->pages.process.usage, &count->sum);
    if (incomplete)
        count->process->shortfall = "has dma-bufs whose size this kernel does not give";
    if (count->pagemap >= 0)
        close(count->pagemap);
    free(smaps.bytes);
    return ok;
}

bool census_add(struct census *census, pid_t pid, const char *folder,
                const struct trace_process *process, bool alone, struct rtfit_error *error)
{
    struct counted_process counted = {.pid = pid, .pages.process = *process};

    counted.pages.own.bytes[PAGES_OTHER] = process->usage.page_table_bytes;
    if (!ARRAY_PUSH(&census->processes, counted, error))
        return false;
    struct count count = {census, &census->processes.items[census->processes.count - 1], -1, alone};

    return count_process(&count, folder, error);
}
