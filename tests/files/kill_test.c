/* Whenever `record` dies, every run that had finished opens, for any reader. */
#include "support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "recording/memory.h"
#include "recording/traffic.h"

#define KILLS 200
#define NOBODY 65534
#define RECORDING "out/a.rtfit"
#define JOURNAL RECORDING "-journal"
/* About as many changes to the folder as setting the file up makes, and as three runs make. */
#define SET_UP_CHANGES 100
#define RUN_CHANGES 30
#define PATIENCE_MS 60000

static uint64_t size_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* Each run adds a byte to `started`, so all but the last of those have finished. */
static pid_t start_recording(const char *event)
{
    pid_t pid = fork();

    assert_true(pid >= 0);
    if (pid == 0) {
        int quiet = open("/dev/null", O_WRONLY);

        dup2(quiet, STDOUT_FILENO);
        dup2(quiet, STDERR_FILENO);
        setpgid(0, 0);
        /* A kill may catch a scratch file before it is unlinked, and tmp is for the readers'. */
        setenv("TMPDIR", ".", 1);
        execl(BUILD_DIR "/rtfit", "rtfit", "record", "-n", "100000", "--warmup", "0", "--event",
              event, "-o", RECORDING, "--", "/bin/sh", "-c", "echo >&9", NULL);
        _exit(127);
    }
    return pid;
}

static int watch(const char *path)
{
    int fd = inotify_init1(IN_CLOEXEC);

    assert_true(inotify_add_watch(fd, path, IN_CREATE | IN_MODIFY | IN_DELETE) >= 0);
    return fd;
}

/* False where they do not come. */
static bool await_changes(int fd, uint64_t count)
{
    struct pollfd watched = {fd, POLLIN};

    for (char change[sizeof(struct inotify_event) + 16]; count > 0; count--) {
        if (poll(&watched, 1, PATIENCE_MS) != 1 || read(fd, change, sizeof(change)) <= 0)
            return false;
    }
    return true;
}

/* Moments are counted in the recorder's writes, so that a busy machine does not shift them. */
static void kill_at_random(const char *event, uint64_t *seed)
{
    bool is_early = random_next(seed) % 8 == 0;
    uint64_t changes = random_between(seed, 1, is_early ? SET_UP_CHANGES : RUN_CHANGES);
    uint64_t pause_us = random_next(seed) % 2 ? random_between(seed, 0, 3000) : 0;
    int first = watch(is_early ? "out" : "started");
    pid_t pid = start_recording(event);
    bool came = await_changes(first, 1);
    int folder = watch("out");
    int status;

    came = came && await_changes(folder, changes);
    if (pause_us > 0)
        usleep((useconds_t)pause_us);
    kill(-pid, SIGKILL);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    close(first);
    close(folder);
    assert_true(came);
    assert_true(WIFSIGNALED(status));
}

static bool count_whole_runs(size_t *count, struct rtfit_error *error)
{
    struct recording *recording;

    *count = 0;
    if (!recording_open(RECORDING, &recording, error))
        return false;
    bool has_samples = recording_traffic_source(recording).evidence != EVIDENCE_NONE;
    bool ok = true;

    for (; ok && *count < recording_run_count(recording); ++*count) {
        struct samples samples = {0};

        ok = !has_samples ||
             recording_read_samples(recording, recording_run(recording, *count), &samples, error);
        free(samples.items);
    }
    recording_close(recording);
    return ok;
}

/* Root may write anywhere, so it reads as another user. */
static bool count_without_writing(mode_t file_mode, size_t *count, struct rtfit_error *error)
{
    uid_t user = geteuid();

    chmod(RECORDING, file_mode);
    chmod(JOURNAL, file_mode);
    assert_int_equal(chmod("out", 0555), 0);
    assert_int_equal(seteuid(user == 0 ? NOBODY : user), 0);
    bool ok = count_whole_runs(count, error);

    assert_int_equal(seteuid(user), 0);
    assert_int_equal(chmod("out", 0755), 0);
    chmod(RECORDING, 0644);
    chmod(JOURNAL, 0644);
    return ok;
}

/* What a kill leaves does not depend on the disk, and thousands of commits would wait for one. */
static int make_folders(void **state)
{
    (void)state;
    setenv("TMPDIR", "tmp", 1);
    return run_command(
               "mkdir -p -m 777 tmp && ln -s \"$(mktemp -d -p /dev/shm || mktemp -d -p .)\" out")
        .status;
}

static int remove_folders(void **state)
{
    (void)state;
    return run_command("rm -r \"$(readlink out)\" out").status;
}

static void finished_runs_outlive_a_kill_at_any_moment(void **state)
{
    bool may_count = run_command("perf stat -e page-faults:k true").status == 0;
    uint64_t seed = 7;
    size_t with_runs = 0;
    size_t within_commits = 0;

    (void)state;
    for (int i = 0; i < KILLS; i++) {
        struct rtfit_error error;
        size_t as_reader;
        size_t as_owner;

        unlink(RECORDING);
        unlink(JOURNAL);
        unlink("started");
        int started = open("started", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

        assert_int_equal(dup2(started, 9), 9);
        close(started);
        /* Timing the regulator makes a start with a counter three times as dear. */
        kill_at_random(may_count && i % 5 == 0 ? "page-faults" : "none", &seed);
        uint64_t begun = size_of("started");

        if (begun == 0)
            continue;
        within_commits += size_of(JOURNAL) > 0;
        with_runs += begun > 1;
        assert_ok(count_without_writing(i % 2 ? 0444 : 0666, &as_reader, &error), error);
        assert_ok(count_whole_runs(&as_owner, &error), error);
        assert_in_range(as_reader, begun - 1, begun);
        assert_int_equal(as_owner, as_reader);
    }
    print_message("%zu kills came after a finished run, and %zu within a commit\n", with_runs,
                  within_commits);
    assert_true(with_runs > 0);
    expect_status(0, "rmdir tmp");
}

/* Enough that SQLite has had to write some of the run into the file. */
static void die_within_a_long_run(void)
{
    const struct run_info run = {.wall_ns = 1};
    struct allocation_event event = {.action = ALLOCATION_MADE, .bytes = UINT64_C(1) << 40};
    struct recording *recording;
    struct rtfit_error error;
    bool ok = recording_create(RECORDING, RECORDING, &recording, &error) &&
              recording_begin_run(recording, &error) &&
              recording_commit_run(recording, &run, &error) &&
              recording_begin_run(recording, &error);
    uint64_t committed_bytes = size_of(RECORDING);

    while (ok && size_of(RECORDING) == committed_bytes) {
        for (int i = 0; ok && i < 1000; i++)
            ok = recording_add_allocation(recording, &event, &error);
    }
    _exit(!ok);
}

static void a_half_written_run_is_undone_for_a_reader_who_cannot_write(void **state)
{
    struct rtfit_error error;
    size_t count;
    int status;

    (void)state;
    pid_t pid = fork();

    if (pid == 0)
        die_within_a_long_run();
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
    expect_status(0, "cksum " RECORDING " " JOURNAL " >before");
    assert_ok(count_without_writing(0444, &count, &error), error);
    assert_int_equal(count, 1);
    expect_status(0, "cksum out/* | cmp - before && rmdir tmp");

    assert_false(count_without_writing(0444, &count, &error));
    assert_contains(error.message, "set TMPDIR");
    assert_ok(count_whole_runs(&count, &error), error);
    assert_int_equal(size_of(JOURNAL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(finished_runs_outlive_a_kill_at_any_moment, make_folders,
                                        remove_folders),
        cmocka_unit_test_setup_teardown(a_half_written_run_is_undone_for_a_reader_who_cannot_write,
                                        make_folders, remove_folders),
    };

    return RUN_TESTS(tests);
}
