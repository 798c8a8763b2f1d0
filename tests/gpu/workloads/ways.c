#include "ways.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IMAGE_LIMIT_BYTES (16 << 20)

void give_up(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    exit(2);
}

void check_result(CUresult result, const char *call)
{
    const char *name;

    if (result != CUDA_SUCCESS && cuGetErrorName(result, &name) == CUDA_SUCCESS)
        give_up(call, name);
}

static bool is(const char *way, const char *name)
{
    return strcmp(way, name) == 0;
}

static char *read_image(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    char *image = calloc(1, IMAGE_LIMIT_BYTES + 1);

    if (!file || !image)
        give_up(path, "cannot be read");
    *size = fread(image, 1, IMAGE_LIMIT_BYTES, file);
    fclose(file);
    return image;
}

static void link_ptx(CUmodule *module, char *ptx, size_t size)
{
    CUlinkState link;
    void *cubin;

    CHECK(cuLinkCreate_v2(0, NULL, NULL, &link));
    CHECK(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, ptx, size + 1, "ptx", 0, NULL, NULL));
    CHECK(cuLinkComplete(link, &cubin, &size));
    CHECK(cuModuleLoadData(module, cubin));
    CHECK(cuLinkDestroy(link));
}

struct loaded load_by(const char *way, const char *path)
{
    struct loaded loaded = {0};
    size_t size;
    char *image = read_image(path, &size);

    if (is(way, "file"))
        CHECK(cuModuleLoad(&loaded.module, path));
    else if (is(way, "data"))
        CHECK(cuModuleLoadData(&loaded.module, image));
    else if (is(way, "data-ex"))
        CHECK(cuModuleLoadDataEx(&loaded.module, image, 0, NULL, NULL));
    else if (is(way, "fatbinary"))
        CHECK(cuModuleLoadFatBinary(&loaded.module, image));
    else if (is(way, "link"))
        link_ptx(&loaded.module, image, size);
    else if (is(way, "library"))
        CHECK(cuLibraryLoadData(&loaded.library, image, NULL, NULL, 0, NULL, NULL, 0));
    else if (is(way, "library-file"))
        CHECK(cuLibraryLoadFromFile(&loaded.library, path, NULL, NULL, 0, NULL, NULL, 0));
    else
        give_up(way, "no such way to load");
    /* A program may reuse the memory at once. */
    explicit_bzero(image, size);
    free(image);
    return loaded;
}

void unload(const struct loaded *loaded)
{
    CHECK(loaded->module ? cuModuleUnload(loaded->module) : cuLibraryUnload(loaded->library));
}

CUfunction find_kernel(const struct loaded *loaded, const char *name)
{
    CUfunction function = NULL;
    CUkernel kernel = NULL;

    if (loaded->module)
        CHECK(cuModuleGetFunction(&function, loaded->module, name));
    else
        CHECK(cuLibraryGetKernel(&kernel, loaded->library, name));
    return function ? function : (CUfunction)kernel;
}

CUdeviceptr find_variable(const struct loaded *loaded, const char *name)
{
    CUdeviceptr address;
    size_t bytes;

    if (loaded->module)
        CHECK(cuModuleGetGlobal_v2(&address, &bytes, loaded->module, name));
    else
        CHECK(cuLibraryGetGlobal(&address, &bytes, loaded->library, name));
    return address;
}

static void launch_plain(CUfunction function, const CUlaunchConfig *c, void **parameters,
                         void **extra)
{
    CHECK(cuLaunchKernel(function, c->gridDimX, c->gridDimY, 1, c->blockDimX, c->blockDimY, 1,
                         c->sharedMemBytes, c->hStream, parameters, extra));
}

static CUgraph built_graph(CUfunction function, const CUlaunchConfig *c, void **parameters)
{
    CUDA_KERNEL_NODE_PARAMS request = {function, c->gridDimX,       c->gridDimY,
                                       1,        c->blockDimX,      c->blockDimY,
                                       1,        c->sharedMemBytes, parameters};
    CUgraphNode node;
    CUgraph graph;

    CHECK(cuGraphCreate(&graph, 0));
    CHECK(cuGraphAddKernelNode_v2(&node, graph, NULL, 0, &request));
    return graph;
}

static CUgraph captured_graph(CUfunction function, const CUlaunchConfig *c, void **parameters)
{
    CUgraph graph;

    CHECK(cuStreamBeginCapture_v2(c->hStream, CU_STREAM_CAPTURE_MODE_RELAXED));
    launch_plain(function, c, parameters, NULL);
    CHECK(cuStreamEndCapture(c->hStream, &graph));
    return graph;
}

static void launch_graph(CUgraph graph, CUstream stream)
{
    CUgraphExec instance;

    CHECK(cuGraphInstantiateWithFlags(&instance, graph, 0));
    CHECK(cuGraphDestroy(graph));
    CHECK(cuGraphLaunch(instance, stream));
    CHECK(cuGraphExecDestroy(instance));
}

void launch_by(const char *way, CUfunction function, const CUlaunchConfig *config,
               struct arguments *arguments)
{
    void *parameters[] = {&arguments->a, &arguments->b, &arguments->out, &arguments->n};
    size_t bytes = offsetof(struct arguments, n) + sizeof(arguments->n);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     NULL};

    if (is(way, "plain"))
        launch_plain(function, config, parameters, NULL);
    else if (is(way, "packed"))
        launch_plain(function, config, NULL, extra);
    else if (is(way, "cooperative"))
        CHECK(cuLaunchCooperativeKernel(function, config->gridDimX, config->gridDimY, 1,
                                        config->blockDimX, config->blockDimY, 1,
                                        config->sharedMemBytes, config->hStream, parameters));
    else if (is(way, "extended"))
        CHECK(cuLaunchKernelEx(config, function, parameters, NULL));
    else if (is(way, "graph"))
        launch_graph(built_graph(function, config, parameters), config->hStream);
    else if (is(way, "capture"))
        launch_graph(captured_graph(function, config, parameters), config->hStream);
    else
        give_up(way, "no such way to launch");
}
