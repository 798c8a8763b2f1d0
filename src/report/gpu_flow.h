/* A function's control flow, as comments in its listing. */
#ifndef REPORT_GPU_FLOW_H
#define REPORT_GPU_FLOW_H

#include <rtfit/flow.h>
#include <stdio.h>

/* A line for each other function that may run when this one does. */
bool print_related_functions(const struct rtfit_cubin_function *function, FILE *out,
                             struct rtfit_error *error);

/* A line for the subroutine and one for the block that start at an offset, where they do. */
void print_flow_before(const struct rtfit_flow *flow, uint32_t offset, FILE *out);

/* What an instruction calls, or where the threads that it lets diverge meet again. */
void print_flow_beside(const struct rtfit_flow *flow,
                       const struct rtfit_sass_instruction *instruction, FILE *out);

#endif
