#include "target/process_tree.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

struct kinship {
    pid_t child;
    pid_t parent;
};

typedef ARRAY_OF(struct kinship) kinships;

/* The next entry that is a number, or 0 at the end. */
static pid_t next_id(DIR *folder)
{
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

        if (id > 0)
            return id;
    }
    return 0;
}

bool process_list_has(const struct process_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == pid)
            return true;
    }
    return false;
}

/* A process that is re-parented during the walk can be met twice. */
static bool add_once(struct process_list *list, pid_t pid, struct rtfit_error *error)
{
    return process_list_has(list, pid) || ARRAY_PUSH(list, pid, error);
}

static bool add_thread_children(pid_t pid, pid_t thread, struct process_list *list,
                                struct rtfit_error *error)
{
    char path[64];
    char word[16];
    bool ok = true;

    snprintf(path, sizeof(path), "/proc/%d/task/%d/children", pid, thread);
    FILE *file = fopen(path, "re");

    if (!file)
        return errno == ENOENT || errno == ESRCH || FAIL_ERRNO(error, "cannot read %s", path);
    while (ok && fscanf(file, "%15s", word) == 1)
        ok = add_once(list, (pid_t)strtol(word, NULL, 10), error);
    fclose(file);
    return ok;
}

bool process_add_threads(pid_t pid, struct process_list *threads, struct rtfit_error *error)
{
    char path[64];
    bool ok = true;

    snprintf(path, sizeof(path), "/proc/%d/task", pid);
    DIR *folder = opendir(path);

    if (!folder)
        return errno == ENOENT || errno == ESRCH || FAIL_ERRNO(error, "cannot list %s", path);
    for (pid_t thread = next_id(folder); ok && thread; thread = next_id(folder))
        ok = add_once(threads, thread, error);
    closedir(folder);
    return ok;
}

static bool add_children(pid_t pid, struct process_list *list, struct rtfit_error *error)
{
    struct process_list threads = {0};
    bool ok = process_add_threads(pid, &threads, error);

    for (size_t i = 0; ok && i < threads.count; i++)
        ok = add_thread_children(pid, threads.items[i], list, error);
    free(threads.items);
    return ok;
}

struct standing {
    char state;
    pid_t parent;
};

/* Zero for a process that is gone. */
static struct standing standing_of(pid_t pid)
{
    char text[256];

    snprintf(text, sizeof(text), "/proc/%d/stat", pid);
    FILE *file = fopen(text, "re");

    if (!file)
        return (struct standing){0};
    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    fclose(file);
    /* "PID (NAME) STATE PARENT ...", where NAME may hold any character. */
    const char *name_end = strrchr(text, ')');

    if (!name_end || strlen(name_end) <= 4)
        return (struct standing){0};
    return (struct standing){name_end[2], (pid_t)strtol(name_end + 4, NULL, 10)};
}

char process_state(pid_t pid)
{
    return standing_of(pid).state;
}

bool process_is_alive(pid_t pid)
{
    struct process_list threads = {0};
    struct rtfit_error ignored;
    char state = process_state(pid);

    if (state != 'Z')
        return state != 0 && state != 'X';
    /* A first thread that has ended shows as a zombie while the others run. */
    process_add_threads(pid, &threads, &ignored);
    free(threads.items);
    return threads.count > 1;
}

bool process_is_our_ancestor(pid_t pid)
{
    pid_t ancestor = getpid();

    while (ancestor > 0 && ancestor != pid)
        ancestor = standing_of(ancestor).parent;
    return ancestor == pid;
}

static bool read_kinships(kinships *all, struct rtfit_error *error)
{
    DIR *processes = opendir("/proc");
    bool ok = true;

    if (!processes)
        return FAIL_ERRNO(error, "cannot list /proc");
    for (pid_t pid = next_id(processes); ok && pid; pid = next_id(processes)) {
        struct kinship kinship = {pid, standing_of(pid).parent};

        ok = ARRAY_PUSH(all, kinship, error);
    }
    closedir(processes);
    return ok;
}

static bool add_known_children(const kinships *all, pid_t parent, struct process_list *list,
                               struct rtfit_error *error)
{
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].parent == parent && !add_once(list, all->items[i].child, error))
            return false;
    }
    return true;
}

static bool extend_by_scan(struct process_list *list, struct rtfit_error *error)
{
    kinships all = {0};
    bool ok = read_kinships(&all, error);

    for (size_t i = 0; ok && i < list->count; i++)
        ok = add_known_children(&all, list->items[i], list, error);
    free(all.items);
    return ok;
}

bool process_tree_extend(struct process_list *list, struct rtfit_error *error)
{
    bool ok = true;

    if (access("/proc/thread-self/children", R_OK) != 0)
        return extend_by_scan(list, error);
    for (size_t i = 0; ok && i < list->count; i++)
        ok = add_children(list->items[i], list, error);
    return ok;
}

static bool list_below(pid_t root, bool (*extend)(struct process_list *, struct rtfit_error *),
                       struct process_list *list, struct rtfit_error *error)
{
    list->count = 0;
    if (!ARRAY_PUSH(list, root, error))
        return false;
    bool ok = extend(list, error);

    memmove(list->items, list->items + 1, --list->count * sizeof(pid_t));
    return ok;
}

bool process_tree_scan(pid_t root, struct process_list *descendants, struct rtfit_error *error)
{
    return list_below(root, extend_by_scan, descendants, error);
}

bool process_tree_list(pid_t root, struct process_list *descendants, struct rtfit_error *error)
{
    return list_below(root, process_tree_extend, descendants, error);
}
