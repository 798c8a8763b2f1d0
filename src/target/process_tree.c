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

/* A process that is re-parented during the walk can be met twice. */
static bool add_once(struct process_list *list, pid_t pid, struct rtfit_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == pid)
            return true;
    }
    return ARRAY_PUSH(list, pid, error);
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

static bool add_children(pid_t pid, struct process_list *list, struct rtfit_error *error)
{
    char path[64];
    bool ok = true;

    snprintf(path, sizeof(path), "/proc/%d/task", pid);
    DIR *threads = opendir(path);

    if (!threads)
        return errno == ENOENT || errno == ESRCH || FAIL_ERRNO(error, "cannot list %s", path);
    for (pid_t thread = next_id(threads); ok && thread; thread = next_id(threads))
        ok = add_thread_children(pid, thread, list, error);
    closedir(threads);
    return ok;
}

/* 0 for a process that is gone. */
static pid_t parent_of(pid_t pid)
{
    char text[256];

    snprintf(text, sizeof(text), "/proc/%d/stat", pid);
    FILE *file = fopen(text, "re");

    if (!file)
        return 0;
    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    fclose(file);
    /* "PID (NAME) STATE PARENT ...", where NAME may hold any character. */
    const char *name_end = strrchr(text, ')');

    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool read_kinships(kinships *all, struct rtfit_error *error)
{
    DIR *processes = opendir("/proc");
    bool ok = true;

    if (!processes)
        return FAIL_ERRNO(error, "cannot list /proc");
    for (pid_t pid = next_id(processes); ok && pid; pid = next_id(processes)) {
        struct kinship kinship = {pid, parent_of(pid)};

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

bool process_tree_scan(pid_t root, struct process_list *descendants, struct rtfit_error *error)
{
    kinships all = {0};

    descendants->count = 0;
    bool ok = read_kinships(&all, error) && add_known_children(&all, root, descendants, error);

    for (size_t i = 0; ok && i < descendants->count; i++)
        ok = add_known_children(&all, descendants->items[i], descendants, error);
    free(all.items);
    return ok;
}

bool process_tree_list(pid_t root, struct process_list *descendants, struct rtfit_error *error)
{
    if (access("/proc/thread-self/children", R_OK) != 0)
        return process_tree_scan(root, descendants, error);

    descendants->count = 0;
    bool ok = add_children(root, descendants, error);

    for (size_t i = 0; ok && i < descendants->count; i++)
        ok = add_children(descendants->items[i], descendants, error);
    return ok;
}
