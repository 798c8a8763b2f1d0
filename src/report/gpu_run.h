/* The summary of `gpu run`, and a tool's own help. */
#ifndef REPORT_GPU_RUN_H
#define REPORT_GPU_RUN_H

#include "target/gpu/summary.h"
#include "target/gpu/tool_file.h"

void report_gpu_run_text(const struct gpu_summary *summary, FILE *out);
/* With the tool's results, where they went to no file. */
bool report_gpu_run_json(const struct gpu_summary *summary, const struct gpu_session *session,
                         int status, FILE *out, struct rtfit_error *error);

void report_gpu_tool(const char *name, const struct rtfit_tool *tool, FILE *out);

#endif
