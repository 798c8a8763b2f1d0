/* The OpenCL commands of one run, from the hooks' log (opencl_log.h). */
#ifndef TARGET_ACCELERATOR_OPENCL_RUN_H
#define TARGET_ACCELERATOR_OPENCL_RUN_H

#include "recording/commands.h"

/* Stores them in the recording's open run, and adds them to `commands`. Fails on none. */
bool opencl_run_store(const char *log_path, uint64_t start_ns, uint64_t wall_ns,
                      struct recording *recording, struct commands *commands,
                      struct rtfit_error *error);

#endif
