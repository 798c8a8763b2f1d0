#include "target/output_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"

static bool exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

/* PATH.SUFFIX, or with a number after it where that is taken. */
static void unused_name(const char *path, const char *suffix, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%s.%s", path, suffix);
    for (unsigned number = 2; exists(name); number++)
        snprintf(name, PATH_MAX, "%s.%s%u", path, suffix, number);
}

/* A killed writer's journal would be rolled back into the next file of that name. */
static void settle_journal(const char *path)
{
    struct recording *earlier = NULL;
    struct rtfit_error ignored;
    char journal[PATH_MAX];

    snprintf(journal, sizeof(journal), "%s-journal", path);
    if (!exists(journal))
        return;
    recording_open(path, &earlier, &ignored);
    recording_close(earlier);
}

bool output_file_create(struct output_file *output, const char *path, struct rtfit_error *error)
{
    struct stat status;

    *output = (struct output_file){.path = path};
    if (strlen(path) > PATH_MAX - 32)
        return FAIL(error, "the name given to -o is too long");
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a regular file; give -o the name of one", path);
    settle_journal(path);
    text_copy(output->current_path, sizeof(output->current_path), path);
    if (exists(path))
        unused_name(path, "partial", output->current_path);
    return recording_create(output->current_path, path, &output->recording, error);
}

static bool keep_earlier(const char *path, struct rtfit_error *error)
{
    char old[PATH_MAX];

    unused_name(path, "old", old);
    if (rename(path, old) != 0)
        return FAIL_ERRNO(error, "cannot move %s aside", path);
    log_note("the earlier %s is now %s", path, old);
    return true;
}

static bool take_name(struct output_file *output, enum output_ending ending,
                      struct rtfit_error *error)
{
    if (ending == OUTPUT_FAILED || strcmp(output->current_path, output->path) == 0)
        return true;
    if (ending == OUTPUT_INTERRUPTED && !keep_earlier(output->path, error))
        return false;
    if (rename(output->current_path, output->path) != 0)
        return FAIL_ERRNO(error, "the runs are in %s, which cannot be renamed to %s",
                          output->current_path, output->path);
    text_copy(output->current_path, sizeof(output->current_path), output->path);
    return true;
}

bool output_file_close(struct output_file *output, enum output_ending ending,
                       struct rtfit_error *error)
{
    size_t runs = recording_run_count(output->recording);

    recording_close(output->recording);
    output->recording = NULL;
    if (runs == 0) {
        unlink(output->current_path);
        if (ending == OUTPUT_INTERRUPTED)
            log_note("no run had finished, so nothing was written");
        return true;
    }
    if (!take_name(output, ending, error))
        return false;
    if (ending != OUTPUT_COMPLETE)
        log_note("%s has the %zu run%s so far", output->current_path, runs, plural(runs));
    return true;
}
