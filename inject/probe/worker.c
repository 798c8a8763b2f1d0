/*
 * The process in which `rtfit probe` makes one trial. It links libc alone and never calls malloc
 * for itself, so that the subject is found as a new program would find it.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "target/probe/channel.h"

static struct channel *map_channel(void)
{
    struct stat file;

    if (fstat(CHANNEL_FD, &file) != 0 || (size_t)file.st_size < sizeof(struct channel))
        return NULL;
    void *memory =
        mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, CHANNEL_FD, 0);

    close(CHANNEL_FD);
    return memory == MAP_FAILED ? NULL : memory;
}

/* It ends with its parent, leaves no core file, and goes first when memory runs out. */
static void become_expendable(void)
{
    static const char first_choice[] = "1000";
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (score >= 0) {
        ssize_t written = write(score, first_choice, sizeof(first_choice) - 1);

        (void)written;
        close(score);
    }
}

static void make_trial(struct channel *channel, const char *subject_text)
{
    const struct subject *subject;
    const char *argument;

    if (!subject_find(subject_text, &subject, &argument, &channel->error) ||
        !subject->open(argument, &channel->facts, &channel->error)) {
        channel->trial.ending = TRIAL_BROKEN;
        return;
    }
    channel->opened = true;
    trial_make(&channel->trial, channel->calls, &subject->calls, &channel->error);
}

int main(int argc, char **argv)
{
    struct channel *channel = argc == 2 ? map_channel() : NULL;

    if (!channel) {
        fputs(WORKER_NAME " is a part of 'rtfit probe', and does nothing by itself\n", stderr);
        return 2;
    }
    become_expendable();
    make_trial(channel, argv[1]);
    /* The subject's destructors have nothing to tell us, and blocks are still allocated. */
    _exit(0);
}
