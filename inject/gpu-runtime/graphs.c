#include "inject/gpu-runtime/graphs.h"

#include <stdlib.h>
#include <string.h>

#include "inject/gpu-runtime/runtime.h"

static struct graph *graphs;

static bool add_kernel(CUgraphNode node, struct graph_contents *contents, struct rtfit_error *error)
{
    struct kernel_node kernel = {node};

    return DRIVER_OK(error, cuGraphKernelNodeGetParams_v2, node, &kernel.parameters) &&
           ARRAY_PUSH(&contents->kernels, kernel, error);
}

static bool add_node(CUgraphNode node, struct graph_contents *contents, struct rtfit_error *error)
{
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUgraph child = NULL;

    if (!DRIVER_OK(error, cuGraphNodeGetType, node, &type))
        return false;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL)
        return add_kernel(node, contents, error);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH)
        return DRIVER_OK(error, cuGraphChildGraphNodeGetGraph, node, &child) &&
               graph_list(child, contents, error);
    contents->has_other_work |= type != CU_GRAPH_NODE_TYPE_EMPTY;
    return type != CU_GRAPH_NODE_TYPE_CONDITIONAL || FAIL(error, "it has a conditional node");
}

bool graph_list(CUgraph graph, struct graph_contents *contents, struct rtfit_error *error)
{
    size_t count = 0;

    if (!DRIVER_OK(error, cuGraphGetNodes, graph, NULL, &count))
        return false;
    if (count == 0)
        return true;
    CUgraphNode *nodes = calloc(count, sizeof(CUgraphNode));
    bool ok =
        (nodes || FAIL_NO_MEMORY(error)) && DRIVER_OK(error, cuGraphGetNodes, graph, nodes, &count);

    for (size_t i = 0; ok && i < count; i++)
        ok = add_node(nodes[i], contents, error);
    free(nodes);
    return ok;
}

struct graph *graph_find(CUgraphExec exec)
{
    struct graph *graph = graphs;

    while (graph && graph->exec != exec)
        graph = graph->next;
    return graph;
}

static void drop_clone(struct graph *graph)
{
    if (graph->clone)
        DRIVER(cuGraphDestroy, graph->clone);
    graph->clone = NULL;
}

static void follow(struct graph *graph, CUgraph original)
{
    CUgraph clone = NULL;

    drop_clone(graph);
    graph->contents.kernels.count = 0;
    graph->contents.has_other_work = false;
    if (!graph_list(original, &graph->contents, &graph->reason))
        graph->contents.kernels.count = 0;
    else if (DRIVER_OK(&graph->reason, cuGraphClone, &clone, original))
        graph->clone = clone;
    if (!graph->clone)
        error_prefix(&graph->reason, "its graph cannot be copied");
}

CUresult on_graph_instantiate(struct call *call)
{
    CUresult result = call_pass_on(call);

    if (result != CUDA_SUCCESS || runtime_is_timing())
        return result;
    CUgraphExec exec = *(CUgraphExec *)call_pointer(call, 0);
    struct graph *graph = graph_find(exec);

    if (!graph && (graph = malloc(sizeof(*graph)))) {
        *graph = (struct graph){exec, .next = graphs};
        graphs = graph;
    }
    if (graph)
        follow(graph, call_pointer(call, 1));
    return result;
}

/* Passes on a call that changes a graph, which is NULL unless it did and is known. */
static CUresult change(const struct call *call, struct graph **graph)
{
    CUresult result = call_pass_on(call);

    *graph = result == CUDA_SUCCESS ? graph_find(call_pointer(call, 0)) : NULL;
    return result;
}

static void lose_track(struct graph *graph, const struct call *call)
{
    drop_clone(graph);
    graph->disowned = true;
    error_set(&graph->reason, 0, "its graph was changed by %s, which rtfit cannot follow",
              call->entry->name);
}

CUresult on_graph_update(struct call *call)
{
    struct graph *graph;
    CUresult result = change(call, &graph);

    if (graph && !graph->disowned)
        follow(graph, call_pointer(call, 1));
    return result;
}

CUresult on_graph_set_kernel(struct call *call)
{
    struct graph *graph;
    CUresult result = change(call, &graph);
    const CUDA_KERNEL_NODE_PARAMS *given = call_pointer(call, 2);
    CUDA_KERNEL_NODE_PARAMS parameters = {0};
    CUgraphNode node = NULL;

    if (!graph || !graph->clone)
        return result;
    /* Only the newer form can lack a function, and its further members count only then. */
    memcpy(&parameters, given,
           given->func ? offsetof(CUDA_KERNEL_NODE_PARAMS, kern) : sizeof(parameters));
    if (DRIVER(cuGraphNodeFindInClone, &node, call_pointer(call, 1), graph->clone) !=
            CUDA_SUCCESS ||
        DRIVER(cuGraphKernelNodeSetParams_v2, node, &parameters) != CUDA_SUCCESS)
        lose_track(graph, call);
    return result;
}

CUresult on_graph_other_change(struct call *call)
{
    struct graph *graph;
    CUresult result = change(call, &graph);

    if (graph)
        lose_track(graph, call);
    return result;
}

CUresult on_graph_destroy(struct call *call)
{
    struct graph **link = &graphs;

    while (*link && (*link)->exec != call_pointer(call, 0))
        link = &(*link)->next;
    struct graph *graph = *link;

    if (graph) {
        *link = graph->next;
        drop_clone(graph);
        free(graph->contents.kernels.items);
        free(graph);
    }
    return call_pass_on(call);
}
