/* A graph's allocation nodes take their memory at each launch, where no hook sees it. */
#include "inject/hooks/cuda_call.h"

static CUresult note_node(CUresult result, bool allocates)
{
    static _Atomic bool said;

    if (result == CUDA_SUCCESS && allocates)
        emit_gap(&said, "added an allocation node to a CUDA graph, whose memory is not traced");
    return result;
}

static bool allocates(const CUgraphNodeParams *parameters)
{
    return parameters && parameters->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
}

static CUresult trace_allocation_node(__typeof__(cuGraphAddMemAllocNode) *real, CUgraphNode *node,
                                      CUgraph graph, const CUgraphNode *after, size_t count,
                                      CUDA_MEM_ALLOC_NODE_PARAMS *parameters)
{
    return note_node(real(node, graph, after, count, parameters), true);
}
INTERCEPT_CUDA(cuGraphAddMemAllocNode, trace_allocation_node,
               (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
                CUDA_MEM_ALLOC_NODE_PARAMS *parameters),
               (node, graph, after, count, parameters));

static CUresult trace_node(__typeof__(cuGraphAddNode) *real, CUgraphNode *node, CUgraph graph,
                           const CUgraphNode *after, size_t count, CUgraphNodeParams *parameters)
{
    return note_node(real(node, graph, after, count, parameters), allocates(parameters));
}
INTERCEPT_CUDA(cuGraphAddNode, trace_node,
               (CUgraphNode * node, CUgraph graph, const CUgraphNode *after, size_t count,
                CUgraphNodeParams *parameters),
               (node, graph, after, count, parameters));

static CUresult trace_node_v2(__typeof__(cuGraphAddNode_v2) *real, CUgraphNode *node, CUgraph graph,
                              const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count,
                              CUgraphNodeParams *parameters)
{
    return note_node(real(node, graph, after, edges, count, parameters), allocates(parameters));
}
INTERCEPT_CUDA(cuGraphAddNode_v2, trace_node_v2,
               (CUgraphNode * node, CUgraph graph, const CUgraphNode *after,
                const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *parameters),
               (node, graph, after, edges, count, parameters));
