/* The cubins that the rewriter's tests read. */
#ifndef GPU_PATCH_SAMPLE_H
#define GPU_PATCH_SAMPLE_H

#include "base/file.h"
#include "tools.h"

#define PATCH_INPUTS BUILD_DIR "/patch-inputs"

struct sample {
    struct file_contents file;
    struct rtfit_cubin *cubin;
};

/* All of these fail the test where they fail. */
struct sample sample_open(const char *path_format, ...) PRINTF_LIKE(1);
void sample_close(struct sample *sample);

/* Unless it has others, the tool gets the functions of device.cu. Sets the options' size. */
struct rtfit_rewrite *sample_rewrite(const struct sample *sample,
                                     struct rtfit_rewrite_options options);

/* Renumbers its convergence barriers from B15 down, where the rewriter puts a device function's. */
void sample_take_highest_barriers(struct sample *sample);

const struct rtfit_cubin_function *sample_function(const struct sample *sample, const char *name);

#endif
