/* Accel-Sim's .traceg files. They are sorted by block and warp, so a launch is held in memory. */
#ifndef GPU_TOOLS_ACCEL_SIM_H
#define GPU_TOOLS_ACCEL_SIM_H

#include <rtfit/gpu_tool.h>

/* NULL sends the traces to the tool's output, one after another. */
extern const char *accel_sim_folder;

bool accel_sim_open_folder(struct rtfit_error *error);
void accel_sim_add(const struct rtfit_launch *launch, const struct rtfit_trace *trace);
void accel_sim_end(const struct rtfit_launch *launch);

#endif
