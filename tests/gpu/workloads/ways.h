/* The driver's ways to load a module and to launch a kernel, by name. Any failure ends the program.
 */
#ifndef WORKLOADS_WAYS_H
#define WORKLOADS_WAYS_H

#include "target/api/cuda_launch.h"

#define CHECK(call) check_result(call, #call)

/* One of the two is set. */
struct loaded {
    CUmodule module;
    CUlibrary library;
};

/* Every kernel's parameters. */
struct arguments {
    CUdeviceptr a, b, out;
    int n;
};

_Noreturn void give_up(const char *what, const char *why);
void check_result(CUresult result, const char *call);

/* file, data, data-ex, fatbinary, link, library or library-file. */
struct loaded load_by(const char *way, const char *path);
void unload(const struct loaded *loaded);
/* A library's is a CUkernel. */
CUfunction find_kernel(const struct loaded *loaded, const char *name);
CUdeviceptr find_variable(const struct loaded *loaded, const char *name);

/* plain, packed, cooperative, extended, graph or capture. */
void launch_by(const char *way, CUfunction function, const CUlaunchConfig *config,
               struct arguments *arguments);

#endif
