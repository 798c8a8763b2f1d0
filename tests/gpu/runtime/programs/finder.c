/*
 * gpu-finder FATBIN STEP...
 *
 * Reaches the driver as NVIDIA's runtime does: by dlopen and cuGetProcAddress, with a wrapped
 * fatbin as a library, the primary context and the thread's own stream. Each step runs vector_add
 * and exits with 1 where the sums are wrong. A number launches that many threads. Between "await"
 * and "release" a kernel waits for the host, and the program waits for no kernel.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "target/api/cuda_launch.h"

#define MOST 8192
#define BLOCK 256
#define FATBIN_MAGIC 0xba55ed50
#define CALL(name, ...) check(#name, ((__typeof__(name) *)find(#name))(__VA_ARGS__))

static __typeof__(cuGetProcAddress_v2) *look_up;
static CUkernel kernel;
static CUdeviceptr input;
static CUdeviceptr output;
static int count;
static volatile uint32_t *flag;
/* The threads of a launch that has not been waited for. */
static int queued;
static void *parameters[] = {&input, &input, &output, &count};

static void check(const char *name, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "%s gave %u\n", name, result);
    exit(2);
}

static void *find(const char *symbol)
{
    char name[64];
    void *function = NULL;

    snprintf(name, sizeof(name), "%.*s", (int)strcspn(symbol, "_"), symbol);
    look_up(name, &function, 12060, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, NULL);
    check(name, function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND);
    return function;
}

static void load(const char *path)
{
    static uint64_t image[1 << 18];
    struct {
        uint32_t magic, version;
        const void *fatbin, *unused;
    } wrapper = {0x466243b1, 1, image};
    FILE *file = fopen(path, "rb");
    CUlibrary library;

    if (!file || fread(image, 1, sizeof(image), file) == 0)
        exit(2);
    fclose(file);
    CALL(cuLibraryLoadData, &library, (uint32_t)image[0] == FATBIN_MAGIC ? (void *)&wrapper : image,
         NULL, NULL, 0, NULL, NULL, 0);
    CALL(cuLibraryGetKernel, &kernel, library, "vector_add");
    /* The driver has its own copy. */
    memset(image, 0, sizeof(image));
}

static void make_buffers(void)
{
    static float values[MOST];
    CUcontext context;

    for (int i = 0; i < MOST; i++)
        values[i] = (float)i;
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuMemAlloc_v2, &input, sizeof(values));
    CALL(cuMemAlloc_v2, &output, sizeof(values));
    CALL(cuMemcpyHtoD_v2, input, values, sizeof(values));
    CALL(cuMemsetD32_v2, output, 0, MOST);
}

static void expect_sums(int summed)
{
    static float sums[MOST];

    CALL(cuStreamSynchronize, NULL);
    CALL(cuMemcpyDtoH_v2, sums, output, sizeof(sums));
    for (int i = 0; i < MOST; i++) {
        if (sums[i] != (i < summed ? 2 * (float)i : 0))
            exit(1);
    }
    CALL(cuMemsetD32_v2, output, 0, MOST);
}

static unsigned blocks_for(int threads)
{
    count = threads;
    return (unsigned)(threads + BLOCK - 1) / BLOCK;
}

static void launch(int threads)
{
    CALL(cuLaunchKernel, (CUfunction)kernel, blocks_for(threads), 1, 1, BLOCK, 1, 1, 0, NULL,
         parameters, NULL);
    if (flag)
        queued = threads;
    else
        expect_sums(threads);
}

static CUDA_KERNEL_NODE_PARAMS node_of(int threads)
{
    return (CUDA_KERNEL_NODE_PARAMS){NULL, blocks_for(threads), 1,    1,     BLOCK, 1, 1,
                                     0,    parameters,          NULL, kernel};
}

/* Nodes of 64 and 128 threads. Then the second has 512, and the graph that made it is gone. */
static void launch_graph(void)
{
    CUDA_KERNEL_NODE_PARAMS node = node_of(64);
    CUgraphNode first;
    CUgraphNode second;
    CUgraphExec exec;
    CUgraph graph;

    CALL(cuGraphCreate, &graph, 0);
    CALL(cuGraphAddKernelNode_v2, &first, graph, NULL, 0, &node);
    node = node_of(128);
    CALL(cuGraphAddKernelNode_v2, &second, graph, &first, 1, &node);
    CALL(cuGraphInstantiateWithFlags, &exec, graph, 0);
    CALL(cuGraphLaunch, exec, NULL);
    expect_sums(128);
    node = node_of(512);
    CALL(cuGraphExecKernelNodeSetParams_v2, exec, second, &node);
    CALL(cuGraphDestroy, graph);
    CALL(cuGraphLaunch, exec, NULL);
    expect_sums(512);
    CALL(cuGraphExecDestroy, exec);
}

static CUgraph graph_of(int threads)
{
    CUDA_KERNEL_NODE_PARAMS parameters_of_node = node_of(threads);
    CUgraphNode node;
    CUgraph graph;

    CALL(cuGraphCreate, &graph, 0);
    CALL(cuGraphAddKernelNode_v2, &node, graph, NULL, 0, &parameters_of_node);
    return graph;
}

static CUgraph nested_graph(int outer_threads, int inner_threads)
{
    CUgraph graph = graph_of(outer_threads);
    CUgraph child = graph_of(inner_threads);
    CUgraphNode node;

    CALL(cuGraphAddChildGraphNode, &node, graph, NULL, 0, child);
    CALL(cuGraphDestroy, child);
    return graph;
}

/* 32 threads, and 96 in a child graph. An update makes them 160 and 320. */
static void launch_nested_graph(void)
{
    CUgraph graph = nested_graph(32, 96);
    uint64_t outcome[3];
    CUgraphExec exec;

    CALL(cuGraphInstantiateWithFlags, &exec, graph, 0);
    CALL(cuGraphDestroy, graph);
    CALL(cuGraphLaunch, exec, NULL);
    expect_sums(96);
    graph = nested_graph(160, 320);
    CALL(cuGraphExecUpdate_v2, exec, graph, (void *)outcome);
    CALL(cuGraphDestroy, graph);
    CALL(cuGraphLaunch, exec, NULL);
    expect_sums(320);
    CALL(cuGraphExecDestroy, exec);
}

static void launch_the_old_way(void)
{
    uint64_t packed[] = {input, input, output, BLOCK};
    CUfunction function;

    CALL(cuKernelGetFunction, &function, kernel);
    CALL(cuFuncSetBlockShape, function, BLOCK, 1, 1);
    CALL(cuParamSetv, function, 0, packed, sizeof(packed));
    CALL(cuLaunchGrid, function, 1, 1);
    expect_sums(BLOCK);
}

/* The kernel `await` reads flag[0] until that is not 0, and then copies it to flag[1]. */
static void start_waiter(void)
{
    static const char ptx[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
                              ".entry await(.param .u64 flag) {\n"
                              ".reg .u64 at; .reg .u32 value; .reg .pred unset;\n"
                              "ld.param.u64 at, [flag];\n"
                              "again: ld.volatile.global.u32 value, [at];\n"
                              "setp.eq.u32 unset, value, 0; @unset bra again;\n"
                              "st.global.u32 [at+4], value; ret; }\n";
    CUfunction function;
    CUmodule module;

    CALL(cuMemHostAlloc, (void **)&flag, 2 * sizeof(*flag), CU_MEMHOSTALLOC_DEVICEMAP);
    flag[0] = flag[1] = 0;
    CALL(cuModuleLoadData, &module, ptx);
    CALL(cuModuleGetFunction, &function, module, "await");
    CALL(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){(void *)&flag}, NULL);
}

static void release_waiter(void)
{
    flag[0] = 1;
    CALL(cuStreamSynchronize, NULL);
    if (flag[1] != 1)
        exit(1);
    expect_sums(queued);
    queued = 0;
    CALL(cuMemFreeHost, (void *)flag);
    flag = NULL;
}

static void take_step(const char *step, const char *image)
{
    if (strcmp(step, "graph") == 0) {
        launch_graph();
    } else if (strcmp(step, "nested") == 0) {
        launch_nested_graph();
    } else if (strcmp(step, "old") == 0) {
        launch_the_old_way();
    } else if (strcmp(step, "await") == 0) {
        start_waiter();
    } else if (strcmp(step, "release") == 0 && flag) {
        release_waiter();
    } else if (strcmp(step, "reset") == 0) {
        CALL(cuDevicePrimaryCtxReset_v2, 0);
        /* The stand-in does not load a library again by itself. */
        load(image);
        make_buffers();
    } else if (strcmp(step, "deep") == 0) {
        dlopen(CUDA_LIBRARY, RTLD_NOW | RTLD_DEEPBIND);
    } else if (strcmp(step, "_exit") == 0) {
        _exit(0);
    } else {
        launch((int)strtol(step, NULL, 10));
    }
}

int main(int argc, char **argv)
{
    void *driver = dlopen(CUDA_LIBRARY, RTLD_NOW);

    if (!driver || argc < 2)
        return 2;
    look_up = (__typeof__(look_up))dlsym(driver, "cuGetProcAddress_v2");
    CALL(cuInit, 0);
    load(argv[1]);
    make_buffers();
    for (int i = 2; i < argc; i++)
        take_step(argv[i], argv[1]);
    return 0;
}
