/* Functions are checked apart from one another, so a large cubin's are shared among threads. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "base/number.h"
#include "gpu/check/checker.h"

#define MOST_THREADS 8
/* Some milliseconds of work, beside which starting a thread costs little. */
#define BYTES_FOR_A_THREAD (1 << 20)

struct member {
    struct checker *checker;
    void (*work)(struct checker *, const struct rtfit_cubin_function *);
    pthread_t thread;
};

void checker_free(struct checker *checker)
{
    arena_free(&checker->arena);
    arena_free(&checker->shapes.arena);
    free(checker);
}

static void *take_functions(void *argument)
{
    const struct member *member = argument;
    struct checker *checker = member->checker;
    size_t count = rtfit_cubin_function_count(checker->cubin);

    for (size_t i; !checker->out_of_memory && (i = checker->check->next_function++) < count;)
        member->work(checker, rtfit_cubin_function_at(checker->cubin, i));
    return NULL;
}

static size_t threads_for(const struct rtfit_cubin *cubin)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0)
        return 1;
    return min_u64(min_u64((uint64_t)CPU_COUNT(&cpus), MOST_THREADS),
                   rtfit_cubin_info(cubin)->size / BYTES_FOR_A_THREAD);
}

/* Where this fails, the others do its share. */
static bool start_member(struct member *member, const struct member *leader)
{
    struct checker *checker = calloc(1, sizeof(*checker));

    if (!checker)
        return false;
    checker->check = leader->checker->check;
    checker->cubin = leader->checker->cubin;
    checker->options = leader->checker->options;
    checker->sm = leader->checker->sm;
    checker->shapes.isa = leader->checker->shapes.isa;
    checker->added_stack_bytes = leader->checker->added_stack_bytes;
    *member = (struct member){checker, leader->work};
    if (pthread_create(&member->thread, NULL, take_functions, member) == 0)
        return true;
    checker_free(checker);
    return false;
}

void check_in_parallel(struct checker *checker,
                       void (*work)(struct checker *, const struct rtfit_cubin_function *))
{
    struct member members[MOST_THREADS] = {{checker, work}};
    size_t wanted = threads_for(checker->cubin);
    size_t count = 1;
    sigset_t all;
    sigset_t before;

    /* The program's signals are for its own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (count < wanted && start_member(&members[count], &members[0]))
        count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    take_functions(&members[0]);
    for (size_t i = 1; i < count; i++) {
        pthread_join(members[i].thread, NULL);
        checker->out_of_memory |= members[i].checker->out_of_memory;
        checker_free(members[i].checker);
    }
}
