#include "calls.h"

#include <pthread.h>
#include <unistd.h>

struct guest_thread {
    /* Exceptions and longjmp leave entries behind, until a return passes them. */
    ARRAY_OF(void *) returns;
    bool is_returning;
    /* Where the open job returns to, or NULL, and how many entries there were when it began. */
    void *job_return;
    size_t job_depth;
    bool has_reentered;
};

static struct job_segment *segment;
static pthread_key_t returns_key;
static _Thread_local struct guest_thread self;

/* A child that is forked inside a job did not begin it. */
static void forget_job(void)
{
    self.job_return = NULL;
    self.has_reentered = false;
}

static void end_thread(void *thread)
{
    free(((struct guest_thread *)thread)->returns.items);
}

void calls_init(struct job_segment *shared)
{
    segment = shared;
    pthread_key_create(&returns_key, end_thread);
    pthread_atfork(NULL, NULL, forget_job);
}

void calls_give_up(const struct rtfit_error *error)
{
    segment->news.error = *error;
    segment->news.has_failed = true;
    _exit(1);
}

void on_call(unsigned cpu, void *return_address)
{
    struct rtfit_error error;

    (void)cpu;
    if (self.returns.capacity == 0)
        pthread_setspecific(returns_key, &self);
    if (!ARRAY_PUSH(&self.returns, return_address, &error))
        calls_give_up(&error);
}

void on_return(unsigned cpu, void *unused)
{
    (void)cpu, (void)unused;
    self.is_returning = true;
}

void on_block(unsigned cpu, void *address)
{
    (void)cpu;
    if (!self.is_returning)
        return;
    size_t depth = self.returns.count;

    self.is_returning = false;
    while (depth > 0 && self.returns.items[depth - 1] != address)
        depth--;
    if (depth > 0)
        self.returns.count = depth - 1;
    if (address == self.job_return && depth <= self.job_depth) {
        rtfit_job_send(&segment->log, RTFIT_JOB_END);
        forget_job();
    }
}

/* A second entry does not end the open job, which errs upwards. One nested job tells the user. */
void on_job_function(unsigned cpu, void *unused)
{
    (void)cpu, (void)unused;
    if (self.has_reentered)
        return;
    rtfit_job_send(&segment->log, RTFIT_JOB_BEGIN);
    if (self.job_return) {
        self.has_reentered = true;
        rtfit_job_send(&segment->log, RTFIT_JOB_END);
    } else if (self.returns.count > 0) {
        self.job_depth = self.returns.count;
        self.job_return = self.returns.items[self.job_depth - 1];
    }
}
