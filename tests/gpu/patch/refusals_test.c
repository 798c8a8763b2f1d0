/* What cannot be done is refused with its reason, and leaves the code as it was. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "sample.h"
#include "support/test.h"

#define KERNELS PATCH_INPUTS "/kernels.sm_90.cubin"
#define ONE_RECORD_TOO_MANY (RTFIT_RECORD_MAX_WORDS + 1)

struct bad_request {
    const char *reason;
    /* A call where this is set, and else a trace. */
    const char *function;
    uint32_t offset;
    struct rtfit_value value;
    size_t value_count;
};

static const struct bad_request bad_requests[] = {
    {"offset 0x8, where no instruction starts", NULL, 8},
    {"offset 0x100000, where no instruction starts", NULL, 0x100000},
    {"has no device function missing", "missing"},
    {"uses the variable variable", "use_variable"},
    {"recurse calls itself", "recurse"},
    {"no value of kind 11 and number 0", NULL, 0, {RTFIT_VALUE_ADDRESS}, 1},
    {"no value of kind 12 and number 5", NULL, 0, {RTFIT_VALUE_COUNTER, .number = 5}, 1},
    {"no value of kind 13", NULL, 0, {RTFIT_VALUE_THREAD_STATE}, 1},
    {"no value of kind 2 and number 8", NULL, 0, {RTFIT_VALUE_UNIFORM_PREDICATE, .number = 8}, 1},
    {"a register that is not in use", NULL, 0, {RTFIT_VALUE_REGISTER, .number = 200}, 1},
    {"at most 63 words", NULL, 0, {RTFIT_VALUE_LITERAL32}, ONE_RECORD_TOO_MANY},
};

static void make_request(struct rtfit_patch *patch, void *user)
{
    const struct bad_request *request = user;
    struct rtfit_value values[ONE_RECORD_TOO_MANY];
    struct rtfit_site site = {.offset = request->offset};

    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = request->value;
    if (request->function)
        rtfit_patch_call(patch, site, request->function, values, request->value_count);
    else
        rtfit_patch_trace(patch, site, values, request->value_count);
}

static void expect_all_refused(const struct sample *sample, test_tool *tool, const void *user,
                               const char *reason)
{
    struct rtfit_rewrite *rewrite =
        sample_rewrite(sample, (struct rtfit_rewrite_options){0, tool, NULL, (void *)user});
    const struct rtfit_rewrite_info *info = rtfit_rewrite_info(rewrite);

    for (size_t i = 0; i < info->outcome_count; i++) {
        assert_int_equal(info->outcomes[i].state, RTFIT_REWRITE_REFUSED);
        assert_contains(info->outcomes[i].reason, reason);
    }
    assert_int_equal(info->image_bytes, sample->file.size);
    assert_memory_equal(info->image, sample->file.bytes, sample->file.size);
    rtfit_rewrite_close(rewrite);
}

static void remove_everything(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(rtfit_patch_flow(patch));

    (void)user;
    for (size_t i = 0; i < info->instruction_count; i++)
        rtfit_patch_remove(patch, (uint32_t)info->instructions[i].offset);
}

static void bad_requests_refuse_the_function(void **state)
{
    struct sample sample = sample_open(KERNELS);

    (void)state;
    for (size_t i = 0; i < COUNT_OF(bad_requests); i++)
        expect_all_refused(&sample, make_request, &bad_requests[i], bad_requests[i].reason);
    expect_all_refused(&sample, remove_everything, NULL, "would open a path");
    sample_close(&sample);
}

static void refuse_device_functions(struct rtfit_patch *patch, void *user)
{
    tool_count_warps(patch, user);
    if (!rtfit_flow_info(rtfit_patch_flow(patch))->function->is_kernel)
        rtfit_patch_refuse(patch, "the tool says no");
}

static void a_refused_callee_refuses_its_kernel(void **state)
{
    struct sample sample = sample_open(BUILD_DIR "/corpus/control.cuda13.sm_87.G.cubin");
    struct rtfit_rewrite *rewrite = sample_rewrite(
        &sample, (struct rtfit_rewrite_options){.instrument = refuse_device_functions});
    const struct rtfit_rewrite_outcome *outcome =
        &rtfit_rewrite_info(rewrite)->outcomes[sample_function(&sample, "calls")->index];

    (void)state;
    assert_int_equal(outcome->state, RTFIT_REWRITE_REFUSED);
    assert_contains(outcome->reason, "which is refused: the tool says no");
    rtfit_rewrite_close(rewrite);
    sample_close(&sample);
}

static size_t count_refusals(const struct sample *sample, const char *reason)
{
    struct rtfit_rewrite *rewrite =
        sample_rewrite(sample, (struct rtfit_rewrite_options){.instrument = tool_call_before});
    const struct rtfit_rewrite_info *info = rtfit_rewrite_info(rewrite);
    size_t count = 0;

    for (size_t i = 0; i < info->outcome_count; i++)
        count += strstr(info->outcomes[i].reason, reason) != NULL;
    rtfit_rewrite_close(rewrite);
    return count;
}

static void a_barrier_that_threads_break_from_is_not_lent_to_a_call(void **state)
{
    struct sample sample = sample_open(BUILD_DIR "/corpus/rare.cuda13.sm_90.O3.cubin");
    const char *reason = "count_threads needs a barrier that threads may break from";

    (void)state;
    assert_int_equal(count_refusals(&sample, reason), 0);
    sample_take_highest_barriers(&sample);
    assert_true(count_refusals(&sample, reason) > 0);
    sample_close(&sample);
}

static void reopen(struct sample *sample)
{
    struct rtfit_error error;

    rtfit_cubin_close(sample->cubin);
    assert_ok(rtfit_cubin_open(sample->file.bytes, sample->file.size, &sample->cubin, &error),
              error);
}

static void an_unknown_attribute_is_refused(void **state)
{
    /* The record of the driver's version, which every function has. */
    static const uint8_t known[] = {4, 0x37, 4, 0};
    struct sample sample = sample_open(KERNELS);
    char *end = sample.file.bytes + sample.file.size;

    (void)state;
    for (char *at = sample.file.bytes; (at = memmem(at, (size_t)(end - at), known, 4));)
        at[1] = 0x7e;
    reopen(&sample);
    expect_all_refused(&sample, tool_count_warps, NULL, "attribute 0x7e is not known");
    sample_close(&sample);
}

static void an_unknown_instruction_is_refused(void **state)
{
    struct sample sample = sample_open(KERNELS);

    (void)state;
    for (size_t i = 0; i < rtfit_cubin_function_count(sample.cubin); i++)
        memset((uint8_t *)rtfit_cubin_function_at(sample.cubin, i)->code + 0x20, 0xff, 2);
    expect_all_refused(&sample, tool_sum_accesses, NULL, "the instruction at 0x20 is not known");
    sample_close(&sample);
}

static void a_binding_must_have_what_the_probes_need(void **state)
{
    static const struct {
        const char *message;
        struct rtfit_rewrite_binding binding;
    } cases[] = {
        {"need a control block", {0, 0, 0, 0x1000, 1 << 16, 1}},
        {"need a ring", {0, 0, 0x1000, 0x2004, 1 << 16, 1}},
        {"a power of two", {0, 0, 0x1000, 0x2000, 3 << 16, 1}},
        {"multiple of 4 GiB", {0, 0, 0x1000, 0xffff0000, 1 << 16, 1}},
        {"numbers from 1", {0, 0, 0x1000, 0x2000, 1 << 16, 0}},
        {"numbers from 1", {0, 0, 0x1000, 0x2000, 1 << 16, (1 << 24) - 1}},
    };
    struct sample sample = sample_open(KERNELS);
    struct rtfit_rewrite *rewrite =
        sample_rewrite(&sample, (struct rtfit_rewrite_options){.instrument = tool_trace_addresses});
    void *image = malloc(rtfit_rewrite_info(rewrite)->image_bytes);
    struct rtfit_error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rtfit_rewrite_binding binding = cases[i].binding;

        binding.size = sizeof(binding);
        assert_false(rtfit_rewrite_bind(rtfit_rewrite_info(rewrite), &binding, image, &error));
        assert_contains(error.message, cases[i].message);
    }
    free(image);
    rtfit_rewrite_close(rewrite);
    sample_close(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_requests_refuse_the_function),
        cmocka_unit_test(a_refused_callee_refuses_its_kernel),
        cmocka_unit_test(a_barrier_that_threads_break_from_is_not_lent_to_a_call),
        cmocka_unit_test(an_unknown_attribute_is_refused),
        cmocka_unit_test(an_unknown_instruction_is_refused),
        cmocka_unit_test(a_binding_must_have_what_the_probes_need),
    };

    return RUN_TESTS(tests);
}
