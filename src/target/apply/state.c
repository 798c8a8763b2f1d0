#include "target/apply/state.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

/* Long enough for an rtfit that is only just ending. */
#define LOCK_PATIENCE_NS (500 * NS_PER_MS)
/* What is left of a path is for the names under these folders. */
#define MAX_PLACE_BYTES (PATH_MAX / 2)

bool places_resolve(const char *root, const char *state, struct apply_places *places,
                    struct rtfit_error *error)
{
    char here[PATH_MAX] = "";
    struct stat status;

    if (!realpath(root ? root : "/", places->root.text))
        return FAIL_ERRNO(error, "cannot use %s as the root", root);
    if (stat(places->root.text, &status) != 0 || !S_ISDIR(status.st_mode))
        return FAIL(error, "the root %s is not a folder", root);
    if (strcmp(places->root.text, "/") == 0)
        *places->root.text = '\0';
    if (state && *state != '/' && !getcwd(here, sizeof(here)))
        return FAIL_ERRNO(error, "cannot find the working directory");
    int length = snprintf(places->state.text, sizeof(places->state.text), "%s%s%s",
                          state ? here : places->root.text, *here ? "/" : "",
                          state ? state : DEFAULT_STATE_FOLDER);

    return (length < MAX_PLACE_BYTES && strlen(places->root.text) < MAX_PLACE_BYTES) ||
           FAIL(error, "the path of --root or --state is too long");
}

static bool make_folders(const char *state, struct rtfit_error *error)
{
    char path[PATH_MAX];

    for (const char *end = state; *end;) {
        end = strchrnul(end + 1, '/');
        snprintf(path, sizeof(path), "%.*s", (int)(end - state), state);
        if (access(path, F_OK) != 0 && mkdir(path, 0755) != 0 && errno != EEXIST) {
            error_set(error, errno, "cannot make %s for the journal", path);
            error_append(error, "; run as root, or name another folder with --state");
            return false;
        }
    }
    return true;
}

/* A restore runs the commands that the journal names, so nobody else may have written it. */
static bool check_private(int fd, const char *state, struct rtfit_error *error)
{
    struct stat status;

    return (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
            !(status.st_mode & (S_IWGRP | S_IWOTH))) ||
           FAIL(error,
                "%s belongs to another user, or others may write it, so its journal cannot "
                "be trusted; run as its owner, 'chmod go-w' it, or name another with --state",
                state);
}

static bool take_lock(int fd, const char *state, struct rtfit_error *error)
{
    struct timespec pause = ns_to_timespec(5 * NS_PER_MS);
    uint64_t deadline_ns = clock_now_ns() + LOCK_PATIENCE_NS;

    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return FAIL_ERRNO(error, "cannot lock %s", state);
        if (clock_now_ns() > deadline_ns)
            return FAIL(error, "another 'rtfit apply' is at work in %s; wait until it has ended",
                        state);
        nanosleep(&pause, NULL);
    }
    return true;
}

/* What file_replace had begun when a process was killed. */
static void remove_drafts(int fd, const char *state)
{
    DIR *folder = opendir(state);
    const struct dirent *entry;

    while (folder && (entry = readdir(folder))) {
        if (fnmatch("journal.json.[0-9]*.tmp", entry->d_name, 0) == 0)
            unlinkat(fd, entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
}

bool state_lock(const char *state, int *fd, struct rtfit_error *error)
{
    if (!make_folders(state, error))
        return false;
    *fd = open(state, O_RDONLY | O_DIRECTORY);
    if (*fd < 0)
        return FAIL_ERRNO(error, "cannot open the folder %s", state);
    if (check_private(*fd, state, error) && take_lock(*fd, state, error)) {
        remove_drafts(*fd, state);
        return true;
    }
    close(*fd);
    return false;
}

bool state_is_locked(const char *state)
{
    int fd = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;

    if (fd >= 0)
        close(fd);
    return locked;
}
