/*
 * gpu-workloads [-l LOAD] [-w LAUNCH] [-c CONTEXTS] [-n SIZE] IMAGE [KERNEL...]
 *
 * A driver-API program that runs the kernels, all unless some are named, and compares each output
 * with its CPU reference. ways.h lists LOAD and LAUNCH. Each context has a thread. SIZE suits only
 * kernels with a thread for each element. It prints the addresses of its three buffers, then a
 * line for each kernel, and exits with 1 if an output is wrong and 2 if a call fails.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ways.h"
#include "workloads.h"

#define MOST_CONTEXTS 8

static struct {
    const char *load, *launch, *image;
    unsigned contexts, size;
    char **kernels;
} options = {"data", "plain", NULL, 1};

static _Atomic unsigned wrong_count, run_count;

struct session {
    struct loaded loaded;
    CUstream stream;
    struct arguments arguments;
    struct problem problem;
    union buffer result;
};

static void fill(union buffer *buffer, enum input input, uint64_t state)
{
    for (size_t i = 0; i < BUFFER_WORDS; i++) {
        state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
        buffer->words[i] = (uint32_t)(state >> 32);
        if (input == INPUT_REALS)
            buffer->reals[i] = (float)(buffer->words[i] % 41) - 20;
    }
}

static bool report(const struct session *session, const char *kernel)
{
    const uint32_t *got = session->result.words, *expected = session->problem.out.words;

    for (size_t i = 0; i < BUFFER_WORDS; i++) {
        if (got[i] != expected[i]) {
            printf("WRONG %s: word %zu is %#x, not %#x\n", kernel, i, got[i], expected[i]);
            return false;
        }
    }
    printf("ok %s\n", kernel);
    return true;
}

static bool visits_are_counted(const struct session *session)
{
    unsigned visits;

    CHECK(cuMemcpyDtoH_v2(&visits, find_variable(&session->loaded, "visits"), sizeof(visits)));
    if (visits != session->problem.n)
        printf("WRONG module_globals: %u visits, not %u\n", visits, session->problem.n);
    return visits == session->problem.n;
}

static void run(struct session *session, const struct workload *workload)
{
    struct problem *problem = &session->problem;
    struct arguments *arguments = &session->arguments;
    CUlaunchConfig config = {workload->grid[0],      workload->grid[1],  1,
                             workload->block[0],     workload->block[1], 1,
                             workload->shared_bytes, session->stream};
    bool has_globals = strcmp(workload->kernel, "module_globals") == 0;

    if (options.size)
        config.gridDimX = (options.size + config.blockDimX - 1) / config.blockDimX;
    problem->n = options.size ? options.size : workload->n;
    problem->threads = config.gridDimX * config.gridDimY * config.blockDimX * config.blockDimY;
    arguments->n = (int)problem->n;
    fill(&problem->a, workload->input, 1);
    fill(&problem->b, workload->input, 2);
    memset(&problem->out, 0, sizeof(problem->out));
    workload->reference(problem);

    if (has_globals)
        CHECK(cuMemcpyHtoD_v2(find_variable(&session->loaded, "table") + 12, &(unsigned){55}, 4));
    CHECK(cuMemcpyHtoDAsync_v2(arguments->a, &problem->a, sizeof(union buffer), session->stream));
    CHECK(cuMemcpyHtoDAsync_v2(arguments->b, &problem->b, sizeof(union buffer), session->stream));
    CHECK(cuMemsetD32Async(arguments->out, 0, BUFFER_WORDS, session->stream));
    launch_by(options.launch, find_kernel(&session->loaded, workload->kernel), &config, arguments);
    CHECK(cuStreamSynchronize(session->stream));
    CHECK(cuMemcpyDtoH_v2(&session->result, arguments->out, sizeof(union buffer)));
    wrong_count +=
        (has_globals && !visits_are_counted(session)) || !report(session, workload->kernel);
    run_count++;
}

static bool is_wanted(const char *kernel)
{
    for (char **name = options.kernels; *name; name++) {
        if (strcmp(*name, kernel) == 0)
            return true;
    }
    return !options.kernels[0];
}

static void *run_in_own_context(void *memory)
{
    const struct workload *tables[] = {numeric_workloads, memory_workloads, control_workloads,
                                       cooperative_workloads, NULL};
    struct session *session = memory;
    struct arguments *arguments = &session->arguments;
    CUcontext context;

    CHECK(cuCtxCreate_v2(&context, 0, 0));
    CHECK(cuMemAlloc_v2(&arguments->a, sizeof(union buffer)));
    CHECK(cuMemAlloc_v2(&arguments->b, sizeof(union buffer)));
    CHECK(cuMemAlloc_v2(&arguments->out, sizeof(union buffer)));
    printf("buffers %#llx %#llx %#llx\n", arguments->a, arguments->b, arguments->out);
    CHECK(cuStreamCreate(&session->stream, CU_STREAM_NON_BLOCKING));
    session->loaded = load_by(options.load, options.image);
    for (const struct workload **table = tables; *table; table++) {
        for (const struct workload *workload = *table; workload->kernel; workload++) {
            if (is_wanted(workload->kernel))
                run(session, workload);
        }
    }
    unload(&session->loaded);
    CHECK(cuStreamDestroy_v2(session->stream));
    CHECK(cuCtxDestroy_v2(context));
    return NULL;
}

static void parse(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "l:w:c:n:")) != -1;) {
        if (option == 'l')
            options.load = optarg;
        else if (option == 'w')
            options.launch = optarg;
        else if (option == 'c')
            options.contexts = (unsigned)strtoul(optarg, NULL, 10);
        else if (option == 'n')
            options.size = (unsigned)strtoul(optarg, NULL, 10);
        else
            exit(2);
    }
    if (optind == argc || options.contexts > MOST_CONTEXTS || options.size > BUFFER_WORDS)
        give_up("usage", "[-l LOAD] [-w LAUNCH] [-c CONTEXTS] [-n SIZE] IMAGE [KERNEL...]");
    options.image = argv[optind];
    options.kernels = &argv[optind + 1];
}

int main(int argc, char **argv)
{
    static struct session sessions[MOST_CONTEXTS];
    pthread_t threads[MOST_CONTEXTS];

    parse(argc, argv);
    unsigned count = options.contexts;

    CHECK(cuInit(0));
    for (unsigned i = 0; i < count; i++) {
        if (pthread_create(&threads[i], NULL, run_in_own_context, &sessions[i]) != 0)
            give_up("pthread_create", "failed");
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    if (run_count == 0)
        give_up(options.image, "no kernel of that name");
    return wrong_count > 0;
}
