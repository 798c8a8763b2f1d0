#include "sample.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/patch/device_code.h"
#include "support/test.h"

struct sample sample_open(const char *path_format, ...)
{
    struct rtfit_error error;
    struct sample sample;
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof(path), path_format, arguments);
    va_end(arguments);
    assert_ok(file_read(path, SIZE_MAX / 2, &sample.file, &error), error);
    assert_ok(rtfit_cubin_open(sample.file.bytes, sample.file.size, &sample.cubin, &error), error);
    return sample;
}

void sample_close(struct sample *sample)
{
    rtfit_cubin_close(sample->cubin);
    free(sample->file.bytes);
}

struct rtfit_rewrite *sample_rewrite(const struct sample *sample,
                                     struct rtfit_rewrite_options options)
{
    struct sample device =
        sample_open(PATCH_INPUTS "/device.sm_%u.cubin", rtfit_cubin_info(sample->cubin)->sm);
    struct rtfit_rewrite *rewrite = NULL;
    struct rtfit_error error;

    options.size = sizeof(options);
    if (!options.device_code)
        options.device_code = device.cubin;
    assert_ok(rtfit_rewrite_open(sample->cubin, &options, &rewrite, &error), error);
    sample_close(&device);
    return rewrite;
}

void sample_take_highest_barriers(struct sample *sample)
{
    for (size_t i = 0; i < rtfit_cubin_function_count(sample->cubin); i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(sample->cubin, i);
        struct rtfit_error error;
        struct rtfit_flow *flow;

        assert_ok(rtfit_flow_open(function, &flow, &error), error);
        for (size_t j = 0; j < rtfit_flow_info(flow)->instruction_count; j++) {
            struct rtfit_sass_instruction changed = rtfit_flow_info(flow)->instructions[j];

            device_code_mirror_barriers(&changed);
            assert_ok(
                rtfit_sass_encode(&changed, (uint8_t *)function->code + changed.offset, &error),
                error);
        }
        rtfit_flow_close(flow);
    }
}

const struct rtfit_cubin_function *sample_function(const struct sample *sample, const char *name)
{
    const struct rtfit_cubin_function *function = rtfit_cubin_find_function(sample->cubin, name);

    if (!function)
        test_fail("there is no function %s", name);
    return function;
}
