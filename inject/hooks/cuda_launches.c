/* The linked calls that the GPU runtime has to see and that have nothing to trace. */
#include "inject/hooks/hook.h"

#define NOT_INITIALIZED 3

/* Each takes at most these many integers and pointers, and ignores those that it does not. */
#define WORDS                                                                           \
    uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, \
        uint64_t h, uint64_t i, uint64_t j, uint64_t k

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name. */
#define PASS_ON(name)                                                                      \
    static struct hook name##_hook = {API_CUDA, {#name}};                                  \
    EXPORT unsigned name(WORDS)                                                            \
    {                                                                                      \
        __typeof__(name) *real = (__typeof__(name) *)hook_linked(&name##_hook);            \
                                                                                           \
        return real ? real(a, b, c, d, e, f, g, h, i, j, k) : NOT_INITIALIZED;             \
    }                                                                                      \
    static struct hook *const name##_entry __attribute__((used, section("rtfit_hooks"))) = \
        &name##_hook
/* NOLINTEND(bugprone-macro-parentheses) */

PASS_ON(cuLaunchKernel);
PASS_ON(cuLaunchKernel_ptsz);
PASS_ON(cuLaunchKernelEx);
PASS_ON(cuLaunchKernelEx_ptsz);
PASS_ON(cuLaunchCooperativeKernel);
PASS_ON(cuLaunchCooperativeKernel_ptsz);
PASS_ON(cuLaunchCooperativeKernelMultiDevice);
PASS_ON(cuLaunch);
PASS_ON(cuLaunchGrid);
PASS_ON(cuLaunchGridAsync);

PASS_ON(cuModuleGetFunction);
PASS_ON(cuModuleGetTexRef);
PASS_ON(cuModuleGetSurfRef);
PASS_ON(cuLibraryGetKernel);
PASS_ON(cuLibraryGetModule);
PASS_ON(cuKernelGetFunction);

PASS_ON(cuGraphInstantiate);
PASS_ON(cuGraphInstantiate_v2);
PASS_ON(cuGraphInstantiateWithFlags);
PASS_ON(cuGraphInstantiateWithParams);
PASS_ON(cuGraphInstantiateWithParams_ptsz);
PASS_ON(cuGraphLaunch);
PASS_ON(cuGraphLaunch_ptsz);
PASS_ON(cuGraphExecDestroy);
PASS_ON(cuGraphExecUpdate);
PASS_ON(cuGraphExecUpdate_v2);
PASS_ON(cuGraphExecKernelNodeSetParams);
PASS_ON(cuGraphExecKernelNodeSetParams_v2);
PASS_ON(cuGraphExecNodeSetParams);
PASS_ON(cuGraphExecMemcpyNodeSetParams);
PASS_ON(cuGraphExecMemsetNodeSetParams);
PASS_ON(cuGraphExecHostNodeSetParams);
PASS_ON(cuGraphExecChildGraphNodeSetParams);
PASS_ON(cuGraphExecEventRecordNodeSetEvent);
PASS_ON(cuGraphExecEventWaitNodeSetEvent);
PASS_ON(cuGraphExecExternalSemaphoresSignalNodeSetParams);
PASS_ON(cuGraphExecExternalSemaphoresWaitNodeSetParams);
PASS_ON(cuGraphExecBatchMemOpNodeSetParams);
PASS_ON(cuGraphNodeSetEnabled);
