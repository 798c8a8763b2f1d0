#include "target/trace/watch_list.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The flag in /proc/PID/stat of a process that has forked and not called exec. */
#define FORKED_WITHOUT_EXEC 0x40
#define STATUS_BYTES 4096

static struct watched *find_or_add(struct watch_list *list, pid_t pid, struct rtfit_error *error)
{
    for (size_t i = list->processes.count; i-- > 0;) {
        if (list->processes.items[i].pid == pid)
            return &list->processes.items[i];
    }
    if (!ARRAY_PUSH(&list->processes, (struct watched){.pid = pid}, error))
        return NULL;
    return &list->processes.items[list->processes.count - 1];
}

bool watch_list_hear(struct watch_list *list, const struct trace_record *record,
                     struct rtfit_error *error)
{
    struct watched *watched = find_or_add(list, (pid_t)record->process, error);

    if (!watched)
        return false;
    watched->leaving = record->type == TRACE_LEAVING;
    watched->hooked |= record->type == TRACE_STARTED || record->type == TRACE_FORKED;
    return true;
}

/* False, with errno set, where it cannot be read. */
static bool read_proc_file(const char *folder, const char *name, char text[STATUS_BYTES])
{
    snprintf(text, STATUS_BYTES, "%s/%s", folder, name);
    int fd = open(text, O_RDONLY | O_CLOEXEC);

    text[0] = '\0';
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, STATUS_BYTES - 1);
    int read_errno = errno;

    close(fd);
    errno = read_errno;
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* A process whose first thread has exited shows its memory only through the others. */
static bool find_live_thread(struct watched *watched, char status[STATUS_BYTES])
{
    bool found = false;

    snprintf(watched->folder, sizeof(watched->folder), "/proc/%d/task", watched->pid);
    DIR *threads = opendir(watched->folder);

    if (!threads)
        return false;
    for (const struct dirent *entry = readdir(threads); entry && !found; entry = readdir(threads)) {
        snprintf(watched->folder, sizeof(watched->folder), "/proc/%d/task/%.10s", watched->pid,
                 entry->d_name);
        found = entry->d_name[0] != '.' && read_proc_file(watched->folder, "status", status) &&
                strstr(status, "\nVmHWM:");
    }
    closedir(threads);
    return found;
}

static bool has_called_exec(const struct watched *watched)
{
    char text[STATUS_BYTES];
    const char *field = read_proc_file(watched->folder, "stat", text) ? strrchr(text, ')') : NULL;

    for (int i = 0; field && i < 7; i++)
        field = strchr(field + 1, ' ');
    return field && !(strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC);
}

/*
 * A child of vfork or posix_spawn has its parent's memory until it calls exec. One that forked in
 * a traced parent would have reported it, which tells the two apart where there is no kcmp.
 */
static bool borrows_memory(const struct watch_list *list, const struct watched *watched,
                           const char *status)
{
    pid_t parent = (pid_t)(usage_field(status, "\nPPid:") / 1024);

    if (watched->hooked || has_called_exec(watched))
        return false;
    long order = syscall(SYS_kcmp, watched->pid, parent, KCMP_VM, 0, 0);

    if (watched->pid == list->first || order == 0)
        return true;
    for (size_t i = 0; order < 0 && i < list->processes.count; i++) {
        if (list->processes.items[i].pid == parent)
            return list->processes.items[i].hooked;
    }
    return false;
}

/* False once the process has ended. */
static bool read_process(const struct watch_list *list, struct watched *watched)
{
    char status[STATUS_BYTES];

    watched->countable = false;
    snprintf(watched->folder, sizeof(watched->folder), "/proc/%d", watched->pid);
    if (!read_proc_file(watched->folder, "status", status))
        return errno != ENOENT && errno != ESRCH;
    if (!strstr(status, "\nVmHWM:") && !find_live_thread(watched, status))
        return false;
    if (!watched->in_tree || watched->leaving || borrows_memory(list, watched, status))
        return true;
    /* It may have called exec since the status was read, which would be another program's. */
    if (!watched->hooked)
        read_proc_file(watched->folder, "status", status);
    watched->process = (struct trace_process){.usage = usage_parse(status)};
    usage_name(status, watched->process.name);
    watched->countable = watched->process.usage.peak_bytes > 0;
    return true;
}

bool watch_list_refresh(struct watch_list *list, struct rtfit_error *error)
{
    if (!process_tree_list(list->keeper, &list->descendants, error))
        return false;
    for (size_t i = 0; i < list->descendants.count; i++) {
        struct watched *watched = find_or_add(list, list->descendants.items[i], error);

        if (!watched)
            return false;
        watched->in_tree = true;
    }
    for (size_t i = list->processes.count; i-- > 0;) {
        struct watched *watched = &list->processes.items[i];

        if (read_process(list, watched))
            continue;
        if (!ARRAY_PUSH(&list->gone, watched->pid, error))
            return false;
        memmove(watched, watched + 1, (--list->processes.count - i) * sizeof(*watched));
    }
    return true;
}

void watch_list_free(struct watch_list *list)
{
    free(list->processes.items);
    free(list->gone.items);
    free(list->descendants.items);
}
