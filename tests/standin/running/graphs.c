/* Graphs. Nodes run in the order that they were added, which respects any dependency. */
#include <stdlib.h>

#include "running.h"

struct cuda_graph_node {
    struct work work;
    /* For a launch. Its `kernelParams` are the node's own, and point into the work's data. */
    CUDA_KERNEL_NODE_PARAMS request;
    /* The node that it is a copy of. */
    CUgraphNode origin;
    /* Its own copy, for a node that runs a graph. */
    CUgraph child;
};

struct cuda_graph {
    ARRAY_OF(CUgraphNode) nodes;
};

static void fill_node(CUgraphNode node, const struct work *work,
                      const CUDA_KERNEL_NODE_PARAMS *request)
{
    free(node->work.data);
    node->work = *work;
    if (!request)
        return;
    const struct rtfit_cubin_function *code = work->launch.kernel;
    void **pointers = must_allocate(code->parameter_count * sizeof(void *));

    for (size_t i = 0; i < code->parameter_count; i++)
        pointers[i] = (uint8_t *)work->data + code->parameters[i].offset;
    free(node->request.kernelParams);
    node->request = *request;
    node->request.kernelParams = pointers;
    node->request.extra = NULL;
    resolve_function(request->func ? request->func : (CUfunction)request->kern,
                     &node->request.func);
}

CUgraphNode graph_append(CUgraph graph, const struct work *work,
                         const CUDA_KERNEL_NODE_PARAMS *request)
{
    CUgraphNode node = must_allocate(sizeof(*node));
    struct rtfit_error error;

    fill_node(node, work, request);
    if (!ARRAY_PUSH(&graph->nodes, node, &error))
        abort();
    return node;
}

static struct work copy_of_work(CUgraphNode node)
{
    struct work work = node->work;

    work.data = must_copy(work.data, work.data_bytes);
    return work;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    (void)flags;
    *graph = must_allocate(sizeof(**graph));
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph)
{
    cuGraphCreate(clone, 0);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        CUgraphNode node = graph->nodes.items[i];
        struct work work = copy_of_work(node);
        CUgraphNode copy = graph_append(*clone, &work, node->request.func ? &node->request : NULL);

        copy->origin = node;
        if (node->child)
            cuGraphClone(&copy->child, node->child);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (graph->nodes.items[i]->child)
            cuGraphDestroy(graph->nodes.items[i]->child);
        free(graph->nodes.items[i]->work.data);
        free(graph->nodes.items[i]->request.kernelParams);
        free(graph->nodes.items[i]);
    }
    free(graph->nodes.items);
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    if (!nodes || *count > graph->nodes.count)
        *count = graph->nodes.count;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = graph->nodes.items[i];
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode node, CUgraph clone)
{
    for (size_t i = 0; i < clone->nodes.count; i++) {
        *found = clone->nodes.items[i];
        if ((*found)->origin == node)
            return CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    *type = node->work.type;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    struct work work;
    CUresult result =
        count && !after ? CUDA_ERROR_INVALID_VALUE : launch_prepare(parameters, &work);

    if (result == CUDA_SUCCESS)
        *node = graph_append(graph, &work, parameters);
    return result;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t count, CUgraph child)
{
    if (count && !after)
        return CUDA_ERROR_INVALID_VALUE;
    *node = graph_append(graph, &(struct work){.type = CU_GRAPH_NODE_TYPE_GRAPH}, NULL);
    return cuGraphClone(&(*node)->child, child);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph)
{
    *graph = node->child;
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *parameters)
{
    *parameters = node->request;
    return node->request.func ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    struct work work;
    CUresult result =
        node->request.func ? launch_prepare(parameters, &work) : CUDA_ERROR_INVALID_VALUE;

    if (result == CUDA_SUCCESS) {
        work.launch.cooperative = node->work.launch.cooperative;
        fill_node(node, &work, parameters);
    }
    return result;
}

/* An instance is a clone. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph, unsigned long long flags)
{
    CUgraph clone;

    (void)flags;
    cuGraphClone(&clone, graph);
    *instance = (CUgraphExec)clone;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *instance, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS *parameters)
{
    return parameters ? cuGraphInstantiateWithFlags(instance, graph, 0) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec instance, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    CUgraphNode own;
    CUresult result = cuGraphNodeFindInClone(&own, node, (CUgraph)instance);

    return result == CUDA_SUCCESS ? cuGraphKernelNodeSetParams_v2(own, parameters) : result;
}

/* The nodes of the graph that it was made from still name the instance's. */
CUresult cuGraphExecUpdate_v2(CUgraphExec instance, CUgraph graph,
                              CUgraphExecUpdateResultInfo *outcome)
{
    CUgraph old = (CUgraph)instance;
    CUgraph updated;

    if (!outcome || graph->nodes.count != old->nodes.count)
        return CUDA_ERROR_INVALID_VALUE;
    cuGraphClone(&updated, graph);
    for (size_t i = 0; i < old->nodes.count; i++) {
        CUgraphNode node = updated->nodes.items[i];

        node->origin = old->nodes.items[i]->origin;
        updated->nodes.items[i] = old->nodes.items[i];
        old->nodes.items[i] = node;
    }
    return cuGraphDestroy(updated);
}

CUresult cuGraphExecDestroy(CUgraphExec instance)
{
    return cuGraphDestroy((CUgraph)instance);
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream)
{
    CUgraph graph = (CUgraph)instance;
    CUresult result = CUDA_SUCCESS;

    for (size_t i = 0; result == CUDA_SUCCESS && i < graph->nodes.count; i++) {
        CUgraphNode node = graph->nodes.items[i];

        if (node->child) {
            result = cuGraphLaunch((CUgraphExec)node->child, stream);
            continue;
        }
        struct work work = copy_of_work(node);

        result = stream_submit(stream, &work);
    }
    return result;
}

__typeof__(cuGraphLaunch) cuGraphLaunch_ptsz __attribute__((alias("cuGraphLaunch")));
