#include "target/regulator/lifeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static bool arm(int fd, pid_t pid)
{
    return fcntl(fd, F_SETOWN, pid) == 0 && fcntl(fd, F_SETSIG, SIGCONT) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

bool lifeline_tie(struct lifeline *lifeline, pid_t pid)
{
    if (lifeline->tied)
        return true;
    if (pipe2(lifeline->ends, O_CLOEXEC) != 0)
        return false;
    lifeline->tied = true;
    if (arm(lifeline->ends[0], pid) && arm(lifeline->ends[1], pid))
        return true;
    int cause = errno;

    lifeline_cut(lifeline);
    errno = cause;
    return false;
}

void lifeline_cut(struct lifeline *lifeline)
{
    if (!lifeline->tied)
        return;
    fcntl(lifeline->ends[1], F_SETFL, 0);
    close(lifeline->ends[0]);
    close(lifeline->ends[1]);
    lifeline->tied = false;
}
