#include "recording/leftover.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES ((size_t)1 << 30)

struct journal_name {
    char text[PATH_MAX + sizeof("-journal")];
};

/* It lies beside the file itself, and not beside a link to it. */
static struct journal_name journal_of(const char *path)
{
    struct journal_name journal;
    char real[PATH_MAX];

    snprintf(journal.text, sizeof(journal.text), "%.*s-journal", PATH_MAX - 1,
             realpath(path, real) ? real : path);
    return journal;
}

bool leftover_exists(const char *path)
{
    return access(journal_of(path).text, F_OK) == 0;
}

bool leftover_check(const char *path, struct rtfit_error *error)
{
    /* SQLite's file format: a journal that names a super-journal ends in these. */
    static const unsigned char magic[] = {0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7};
    struct journal_name journal = journal_of(path);
    int fd = open(journal.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    unsigned char end[sizeof(magic)];
    struct stat status;

    if (fd < 0)
        return true;
    bool is_ours = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                   (pread(fd, end, sizeof(end), status.st_size - (off_t)sizeof(end)) < 0 ||
                    memcmp(end, magic, sizeof(magic)) != 0);

    close(fd);
    return is_ours ||
           FAIL(error, "%s is not a journal that rtfit wrote; move it away", journal.text);
}

static bool copy_file(const char *from_path, const char *to_path, struct rtfit_error *error)
{
    int from = open(from_path, O_RDONLY | O_CLOEXEC);
    int to = from < 0 ? -1 : open(to_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = to < 0 ? -1 : 1;

    while (sent > 0)
        sent = sendfile(to, from, NULL, CHUNK_BYTES);
    bool ok = sent == 0 || FAIL_ERRNO(error, "cannot copy %s to %s", from_path, to_path);

    if (to >= 0)
        close(to);
    if (from >= 0)
        close(from);
    return ok;
}

bool leftover_copy(const char *path, struct path *copy, struct rtfit_error *error)
{
    const char *temporary = getenv("TMPDIR");
    char folder[PATH_MAX - sizeof("/copy")];

    *copy = (struct path){0};
    snprintf(folder, sizeof(folder), "%s/rtfit-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return FAIL_ERRNO(error, "cannot create %s", folder);
    snprintf(copy->text, sizeof(copy->text), "%s/copy", folder);
    return copy_file(path, copy->text, error) &&
           copy_file(journal_of(path).text, journal_of(copy->text).text, error) &&
           leftover_check(copy->text, error);
}

void leftover_remove_copy(struct path *copy)
{
    char *slash = strrchr(copy->text, '/');

    if (!slash)
        return;
    unlink(journal_of(copy->text).text);
    unlink(copy->text);
    *slash = '\0';
    rmdir(copy->text);
    *copy = (struct path){0};
}
