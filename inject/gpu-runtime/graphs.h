/*
 * Graphs. The runtime keeps a clone of what each executable graph does. To instrument a launch it
 * runs a copy of that with patched kernels, so the program's own graphs are never changed.
 */
#ifndef GPU_RUNTIME_GRAPHS_H
#define GPU_RUNTIME_GRAPHS_H

#include "base/array.h"
#include "inject/gpu-runtime/call.h"

struct kernel_node {
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS parameters;
};

/* Zero is empty; free the items. */
struct graph_contents {
    ARRAY_OF(struct kernel_node) kernels;
    /* It has copies or host functions, say. */
    bool has_other_work;
};

struct graph {
    CUgraphExec exec;
    /* NULL, with the reason, where the runtime does not know all that it does. */
    CUgraph clone;
    struct rtfit_error reason;
    /* As it was last known, without the parameters' values. */
    struct graph_contents contents;
    /* It was changed in a way that outlasts an update, such as by disabling a node. */
    bool disowned;
    struct graph *next;
};

/* NULL for one that was not seen being made. */
struct graph *graph_find(CUgraphExec exec);
/* With the nodes of its child graphs. */
bool graph_list(CUgraph graph, struct graph_contents *contents, struct rtfit_error *error);

call_handler on_graph_instantiate, on_graph_update, on_graph_set_kernel, on_graph_other_change;
call_handler on_graph_destroy, on_graph_launch;

#endif
