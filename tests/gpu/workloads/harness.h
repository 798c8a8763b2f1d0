/* What the tests that run gpu-workloads share. */
#ifndef WORKLOADS_HARNESS_H
#define WORKLOADS_HARNESS_H

#include "support/test.h"

#define WORKLOADS BUILD_DIR "/workloads"
#define PROGRAM "env STANDIN_CUDA_PTXAS=" WORKLOADS "/ptxas $PROGRAMS/gpu-workloads"
/* A format that takes the architecture's number. */
#define CUBIN WORKLOADS "/all.cuda13.sm_%d.O3.cubin"
#define KERNEL_COUNT 35
/* Kernels that depend on how they were loaded and launched. */
#define SAMPLE "convolution module_globals reduction"

/* Options and an image for sm_87, and how many launches they make of SAMPLE. */
struct way {
    const char *arguments;
    size_t launches;
};

/* Ends with an empty row. */
extern const struct way ways[];

size_t count_of(const char *text, const char *part);
/* An array of the file's lines. The caller owns it. */
json_t *read_json_lines(const char *path);

#endif
