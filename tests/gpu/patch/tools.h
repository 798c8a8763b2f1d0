/* Small tools that between them make every kind of request. Each tags a site with its offset. */
#ifndef GPU_PATCH_TOOLS_H
#define GPU_PATCH_TOOLS_H

#include <rtfit/gpu_rewrite.h>

typedef void test_tool(struct rtfit_patch *patch, void *user);

/* One counter for each function: its warp instructions, or its thread instructions. */
test_tool tool_count_warps;
test_tool tool_count_threads;
/* Sums, or traces the address of, every access that may be global. */
test_tool tool_sum_accesses;
test_tool tool_trace_addresses;
/* Traces the first register that each instruction writes, after it. */
test_tool tool_trace_results;
/* Calls count_threads before every instruction, with one counter for each function. */
test_tool tool_call_before;
/* Calls churn, which overwrites all that a function may, after every instruction. */
test_tool tool_call_after;
/* Calls keep_state, which changes nothing, before every access. */
test_tool tool_call_with_state;

#endif
