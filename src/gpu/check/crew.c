/* Functions are checked apart from one another, so a large cubin's are shared among threads. */
#include <stdlib.h>

#include "base/number.h"
#include "base/parallel.h"
#include "gpu/check/checker.h"

/* Some milliseconds of work, beside which starting a thread costs little. */
#define BYTES_FOR_A_THREAD (1 << 20)

struct crew {
    struct checker *checkers[PARALLEL_MAX_THREADS];
    void (*work)(struct checker *, const struct rtfit_cubin_function *);
};

void checker_free(struct checker *checker)
{
    arena_free(&checker->arena);
    arena_free(&checker->shapes.arena);
    free(checker);
}

static bool take_functions(size_t member, void *context, struct rtfit_error *error)
{
    const struct crew *crew = context;
    struct checker *checker = crew->checkers[member];
    size_t count = rtfit_cubin_function_count(checker->cubin);

    (void)error;
    for (size_t i; !checker->out_of_memory && (i = checker->check->next_function++) < count;)
        crew->work(checker, rtfit_cubin_function_at(checker->cubin, i));
    return true;
}

/* Where this fails, the others do its share. */
static struct checker *copy_checker(const struct checker *leader)
{
    struct checker *checker = calloc(1, sizeof(*checker));

    if (!checker)
        return NULL;
    checker->check = leader->check;
    checker->cubin = leader->cubin;
    checker->options = leader->options;
    checker->sm = leader->sm;
    checker->shapes.isa = leader->shapes.isa;
    checker->added_stack_bytes = leader->added_stack_bytes;
    return checker;
}

void check_in_parallel(struct checker *checker,
                       void (*work)(struct checker *, const struct rtfit_cubin_function *))
{
    struct crew crew = {{checker}, work};
    size_t wanted =
        min_u64(PARALLEL_MAX_THREADS, rtfit_cubin_info(checker->cubin)->size / BYTES_FOR_A_THREAD);
    size_t count = 1;
    struct rtfit_error unused;

    while (count < wanted && (crew.checkers[count] = copy_checker(checker)))
        count++;
    parallel_each(count, true, take_functions, &crew, &unused);
    for (size_t i = 1; i < count; i++) {
        checker->out_of_memory |= crew.checkers[i]->out_of_memory;
        checker_free(crew.checkers[i]);
    }
}
