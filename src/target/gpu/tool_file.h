/* Loads a GPU tool (rtfit/gpu_tool.h) and its device code. It needs no driver. */
#ifndef TARGET_GPU_TOOL_FILE_H
#define TARGET_GPU_TOOL_FILE_H

#include <limits.h>

#include <rtfit/gpu_tool.h>

#include "base/error.h"

#define GPU_RUNTIME_LIBRARY "librtfit-gpu.so.0"
#define GPU_TOOLS_FOLDER "gpu-tools"

/* The library stays loaded for as long as the process lives. */
struct tool_file {
    char path[PATH_MAX];
    /* Empty where the tool names none. */
    char device_code_path[PATH_MAX];
    /* With zero for the members that are newer than the tool. */
    struct rtfit_tool tool;
};

/*
 * `name` is a shipped tool's, or a path if it has a slash. `options` are NAME=VALUE, ended by NULL,
 * and must outlive the tool. It may be NULL.
 */
bool tool_file_open(const char *name, char *const *options, struct tool_file *file,
                    struct rtfit_error *error);

/*
 * The tool's device code for the architecture of `cubin`, which the caller closes. Fails, saying
 * why, where there is none: a tool that makes no call can still be used then.
 */
bool tool_file_device_code(const struct tool_file *file, const struct rtfit_cubin *cubin,
                           struct rtfit_cubin **device_code, struct rtfit_error *error);

#endif
