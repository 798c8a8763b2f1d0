#include "target/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/array.h"

struct caught {
    int signal;
    bool from_terminal;
};

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction inherited[COUNT_OF(signals)];
static int caught_pipe[2] = {-1, -1};
static _Atomic int last_signal;

static void on_signal(int signal, siginfo_t *info, void *context)
{
    struct caught caught = {signal, info->si_code == SI_KERNEL && signal != SIGHUP};
    int saved_errno = errno;
    ssize_t written;

    (void)context;
    last_signal = signal;
    /* It fails only when the pipe is full, and then the reader has been woken already. */
    written = write(caught_pipe[1], &caught, sizeof(caught));
    (void)written;
    errno = saved_errno;
}

bool interrupts_catch(struct rtfit_error *error)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

    if (pipe2(caught_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return FAIL_ERRNO(error, "cannot make a pipe");
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &inherited[i]);
        /* nohup stays in force. */
        if (signals[i] != SIGHUP || inherited[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    return true;
}

void interrupts_restore(void)
{
    for (size_t i = 0; caught_pipe[0] >= 0 && i < COUNT_OF(signals); i++)
        sigaction(signals[i], &inherited[i], NULL);
}

int interrupt_fd(void)
{
    return caught_pipe[0];
}

int interrupt_take(bool *from_terminal)
{
    struct caught caught;

    if (read(caught_pipe[0], &caught, sizeof(caught)) != sizeof(caught))
        return 0;
    *from_terminal = caught.from_terminal;
    return caught.signal;
}

int interrupt_signal(void)
{
    return last_signal;
}
