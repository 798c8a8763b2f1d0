#include "target/trial/releaser.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "target/program.h"

/* As in a recorded run, it lasts until the last process that it started has ended. */
static bool run_process(const struct releaser *releaser, struct rtfit_error *error)
{
    const struct launch *launch = releaser->launch;
    int first_status = 0;
    int status;
    pid_t first;

    errno = posix_spawn(&first, launch->path, NULL, NULL, launch->words.items,
                        launch->environment.items);
    if (errno != 0)
        return FAIL_ERRNO(error, "cannot start %s", launch->invocation.words[0]);
    for (pid_t ended; (ended = (pid_t)TEMP_FAILURE_RETRY(wait(&status))) > 0;)
        first_status = ended == first ? status : first_status;
    return (releaser->any_status && WIFEXITED(first_status)) ||
           check_exit_status(launch->invocation.words[0], first_status, error);
}

void releaser_main(void *context)
{
    const struct releaser *releaser = context;
    struct job_segment *segment = releaser->segment;
    off_t input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);

    /* With no exec, it has all of rtfit's descriptors, and would keep the keepers from their end.
     */
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    while (!segment->news.has_failed && segment->log.next_release_ns < segment->stop_ns) {
        lseek(STDIN_FILENO, input_offset, SEEK_SET);
        rtfit_job_send(&segment->log, RTFIT_JOB_BEGIN);
        segment->news.has_failed = !run_process(releaser, &segment->news.error);
        rtfit_job_send(&segment->log, RTFIT_JOB_END);
    }
}
