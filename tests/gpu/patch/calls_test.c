/* Values, calls that change the program, removal and spills, on kernels made for each. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "rig.h"
#include "support/test.h"

#define THREADS 32
#define VALUE_COUNT 13
#define LAUNCH_VALUE UINT64_C(0x1122334455667788)
#define LITERAL UINT64_C(0xfedcba9876543210)

struct fixture {
    struct rig rig;
    struct sample sample;
    struct rtfit_rewrite *rewrite;
    const struct rtfit_cubin *device_code;
    struct workload workload;
    const struct problem *problem;
};

static const struct rtfit_value thread_state = {.kind = RTFIT_VALUE_THREAD_STATE};

static int set_up(void **state)
{
    struct fixture *fixture = calloc(1, sizeof(*fixture));

    assert_non_null(fixture);
    fixture->sample = sample_open(PATCH_INPUTS "/kernels.%s.cubin", (const char *)*state);
    rig_open(&fixture->rig, 1 << 20);
    fixture->problem = fixture->rig.problem;
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    rig_close(&fixture->rig);
    rtfit_rewrite_close(fixture->rewrite);
    sample_close(&fixture->sample);
    free(fixture);
    return 0;
}

static bool is_the_kernel(const struct rtfit_cubin_function *kernel, void *name)
{
    return strcmp(kernel->name, name) == 0;
}

static void patch_kernel(struct fixture *fixture, const char *kernel, unsigned n, test_tool *tool)
{
    struct rtfit_rewrite_options options = {0, tool, is_the_kernel, (void *)kernel,
                                            fixture->device_code};
    size_t index = sample_function(&fixture->sample, kernel)->index;

    rtfit_rewrite_close(fixture->rewrite);
    fixture->rewrite = sample_rewrite(&fixture->sample, options);
    fixture->workload = (struct workload){kernel, .n = n, .grid = {1, 1}, .block = {THREADS, 1}};
    assert_string_equal(rtfit_rewrite_info(fixture->rewrite)->outcomes[index].reason, "");
}

static void run(struct fixture *fixture, const char *kernel, unsigned n, test_tool *tool)
{
    patch_kernel(fixture, kernel, n, tool);
    rig_load_rewrite(&fixture->rig, fixture->rewrite);
    rig_prepare(&fixture->rig, &fixture->workload);
    fixture->rig.control->launch_value = LAUNCH_VALUE;
    rig_launch(&fixture->rig, &fixture->workload);
}

static const struct rtfit_sass_instruction *first(const struct rtfit_patch *patch,
                                                  const char *opcode)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(rtfit_patch_flow(patch));

    for (size_t i = 0; i < info->instruction_count; i++) {
        if (strcmp(rtfit_sass_opcode(&info->instructions[i]), opcode) == 0)
            return &info->instructions[i];
    }
    test_fail("%s has no %s", info->function->name, opcode);
}

static struct rtfit_site beside(const struct rtfit_sass_instruction *instruction,
                                enum rtfit_side side)
{
    return (struct rtfit_site){(uint32_t)instruction->offset, side};
}

static struct rtfit_value literal(uint32_t number)
{
    return (struct rtfit_value){RTFIT_VALUE_LITERAL32, .number = number};
}

/* In the order of store_values' parameters after the first, for the guarded store. */
static void list_values(const struct rtfit_patch *patch, struct rtfit_value values[VALUE_COUNT])
{
    const struct rtfit_sass_instruction *store = first(patch, "STG");
    uint32_t parameters = rtfit_flow_info(rtfit_patch_flow(patch))->function->parameter_base;
    const struct rtfit_value list[VALUE_COUNT] = {
        {RTFIT_VALUE_GUARD},
        {RTFIT_VALUE_ADDRESS, .number = 0},
        {RTFIT_VALUE_PREDICATE, .number = store->guard},
        {RTFIT_VALUE_PREDICATES},
        {RTFIT_VALUE_LAUNCH},
        {RTFIT_VALUE_REGISTER, .number = store->operands[1].number},
        {RTFIT_VALUE_LITERAL64, .number = LITERAL},
        literal(77),
        {RTFIT_VALUE_LITERAL64, .number = store->guard | (uint64_t)store->guard_inverted << 32},
        {RTFIT_VALUE_CONSTANT, 0, parameters + 24},
        {RTFIT_VALUE_UNIFORM_REGISTER, .number = RTFIT_SASS_URZ},
        {RTFIT_VALUE_UNIFORM_PREDICATE, .number = RTFIT_SASS_PT},
        {RTFIT_VALUE_UNIFORM_PREDICATES},
    };

    memcpy(values, list, sizeof(list));
}

static void expect_values(const struct fixture *fixture, unsigned thread, const uint64_t *values)
{
    bool stores = thread < fixture->workload.n;
    uint64_t predicate = stores ^ values[8] >> 32;

    assert_int_equal(values[0], stores);
    assert_int_equal(values[1], fixture->rig.out + 4 * thread + 8);
    assert_int_equal(values[2], predicate);
    assert_int_equal(values[3] >> (uint32_t)values[8] & 1, predicate);
    assert_int_equal(values[4], LAUNCH_VALUE);
    assert_int_equal(values[5], fixture->problem->a.words[thread]);
    assert_int_equal(values[6], LITERAL);
    assert_int_equal(values[7], 77);
    assert_int_equal(values[9], fixture->workload.n);
    assert_int_equal(values[10], 0);
    assert_int_equal(values[11], 1);
    assert_int_equal(fixture->problem->out.words[thread + 2], stores ? values[5] : 0);
}

static void pass_values(struct rtfit_patch *patch, void *user)
{
    struct rtfit_value values[1 + VALUE_COUNT] = {
        {RTFIT_VALUE_COUNTER, .number = rtfit_patch_add_counters(patch, THREADS * VALUE_COUNT)}};

    (void)user;
    list_values(patch, &values[1]);
    rtfit_patch_call(patch, beside(first(patch, "STG"), RTFIT_BEFORE), "store_values", values,
                     COUNT_OF(values));
}

static void a_call_gets_every_kind_of_value(void **state)
{
    struct fixture *fixture = *state;

    run(fixture, "guarded", 20, pass_values);
    for (unsigned thread = 0; thread < THREADS; thread++)
        expect_values(fixture, thread, &fixture->rig.counters[thread * VALUE_COUNT]);
}

static void trace_values(struct rtfit_patch *patch, void *user)
{
    struct rtfit_value values[VALUE_COUNT];

    (void)user;
    list_values(patch, values);
    rtfit_patch_trace(patch, beside(first(patch, "STG"), RTFIT_BEFORE), values, VALUE_COUNT);
}

static void a_trace_holds_every_kind_of_value(void **state)
{
    static const size_t bytes[VALUE_COUNT] = {4, 8, 4, 4, 8, 4, 8, 4, 8, 4, 4, 4, 4};
    struct fixture *fixture = *state;

    run(fixture, "guarded", 20, trace_values);
    const struct rtfit_record *record = rig_record_at(&fixture->rig, 0);
    const char *at = (const char *)(record + 1);

    assert_int_equal(record->probe_and_words, RIG_FIRST_PROBE << 8 | 17);
    assert_int_equal(record->mask, UINT32_MAX);
    for (unsigned thread = 0; thread < THREADS; thread++) {
        uint64_t values[VALUE_COUNT] = {0};

        for (size_t i = 0; i < VALUE_COUNT; at += bytes[i++])
            memcpy(&values[i], at, bytes[i]);
        expect_values(fixture, thread, values);
    }
}

static void trace_the_loop(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *step = first(patch, "UIADD3");
    struct rtfit_value index = {RTFIT_VALUE_UNIFORM_REGISTER, .number = step->operands[0].number};

    (void)user;
    rtfit_patch_trace(patch, beside(step, RTFIT_AFTER), &index, 1);
}

static void a_trace_follows_a_uniform_register(void **state)
{
    struct fixture *fixture = *state;
    uint32_t values[3];
    uint64_t at = 0;

    run(fixture, "uniform", COUNT_OF(values), trace_the_loop);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const struct rtfit_record *record = rig_record_at(&fixture->rig, at);

        memcpy(&values[i], record + 1, sizeof(values[i]));
        at += rtfit_record_bytes(record);
    }
    assert_int_equal(at, fixture->rig.control->reserved_bytes);
    assert_memory_equal(values, ((uint32_t[]){1, 2, 3}), sizeof(values));
}

static void double_the_step(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *step = first(patch, "UIADD3");
    struct rtfit_value values[] = {thread_state, literal(step->operands[0].number), literal(1)};

    (void)user;
    rtfit_patch_call(patch, beside(step, RTFIT_AFTER), "add_to_uniform", values, COUNT_OF(values));
}

static void a_call_sets_a_uniform_register(void **state)
{
    struct fixture *fixture = *state;

    run(fixture, "uniform", 10, double_the_step);
    for (unsigned thread = 0; thread < THREADS; thread++)
        assert_int_equal(fixture->problem->out.words[thread], 5);
}

static void force_the_carry(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *step = first(patch, "UIADD3");
    struct rtfit_value values[] = {thread_state, literal(step->operands[1].number), literal(1)};

    (void)user;
    rtfit_patch_call(patch, beside(step, RTFIT_AFTER), "set_uniform_predicate", values,
                     COUNT_OF(values));
}

static void a_call_sets_a_uniform_predicate(void **state)
{
    struct fixture *fixture = *state;

    run(fixture, "carries", 10, force_the_carry);
    for (unsigned thread = 0; thread < THREADS; thread++)
        assert_int_equal(fixture->problem->out.words[thread], 1);
}

static void pass_pairs(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *store = first(patch, "STG");
    struct rtfit_value values[] = {
        {RTFIT_VALUE_COUNTER, .number = rtfit_patch_add_counters(patch, THREADS * 4)},
        literal(2),
        {RTFIT_VALUE_VARIADIC},
        {RTFIT_VALUE_REGISTER, .number = store->operands[1].number},
        {RTFIT_VALUE_ADDRESS, .number = 0},
        literal(77),
        {RTFIT_VALUE_LITERAL64, .number = LITERAL},
    };

    (void)user;
    rtfit_patch_call(patch, beside(store, RTFIT_BEFORE), "store_pairs", values, COUNT_OF(values));
}

static void a_device_function_may_be_variadic(void **state)
{
    struct fixture *fixture = *state;

    run(fixture, "guarded", 20, pass_pairs);
    for (unsigned thread = 0; thread < THREADS; thread++) {
        const uint64_t expected[] = {fixture->problem->a.words[thread],
                                     fixture->rig.out + 4 * thread + 8, 77, LITERAL};

        assert_memory_equal(&fixture->rig.counters[4 * thread], expected, sizeof(expected));
    }
}

static void multiply_instead(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *logic = first(patch, "LOP3");
    const struct rtfit_sass_operand *operands = &logic->operands[1];
    struct rtfit_value values[] = {thread_state, literal(operands[0].number),
                                   literal(operands[1].number), literal(operands[2].number)};

    (void)user;
    rtfit_patch_call(patch, beside(logic, RTFIT_BEFORE), "multiply", values, COUNT_OF(values));
    rtfit_patch_remove(patch, (uint32_t)logic->offset);
}

static void a_call_replaces_an_instruction(void **state)
{
    struct fixture *fixture = *state;
    const struct problem *problem = fixture->problem;

    run(fixture, "exclusive_or", 0, multiply_instead);
    for (unsigned i = 0; i < THREADS; i++)
        assert_int_equal(problem->out.words[i], problem->a.words[i] * problem->b.words[i]);
}

static void flip_the_guard(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_sass_instruction *store = first(patch, "STG");
    struct rtfit_value values[] = {thread_state, literal(store->guard)};

    (void)user;
    rtfit_patch_call(patch, beside(store, RTFIT_BEFORE), "flip_predicate", values, 2);
}

static void a_call_sets_a_predicate(void **state)
{
    struct fixture *fixture = *state;
    const struct problem *problem = fixture->problem;

    run(fixture, "guarded", 20, flip_the_guard);
    for (unsigned i = 0; i < THREADS; i++)
        assert_int_equal(problem->out.words[i + 2], i < 20 ? 0 : problem->a.words[i]);
}

static void a_call_puts_aside_a_barrier_that_the_program_uses(void **state)
{
    static union buffer expected;
    struct fixture *fixture = *state;

    sample_take_highest_barriers(&fixture->sample);
    patch_kernel(fixture, "meets", 3, tool_count_warps);
    rig_load(&fixture->rig, &fixture->sample);
    rig_prepare(&fixture->rig, &fixture->workload);
    rig_launch(&fixture->rig, &fixture->workload);
    expected = fixture->problem->out;
    run(fixture, "meets", 3, tool_call_before);
    assert_non_null(json_object_get(json_at(fixture->rig.counts, "opcodes"), "BMOV.32.CLEAR"));
    assert_memory_equal(&fixture->problem->out, &expected, sizeof(expected));
}

static void call_crowd(struct rtfit_patch *patch, void *user)
{
    struct rtfit_value words = {RTFIT_VALUE_COUNTER, 0, rtfit_patch_add_counters(patch, 20)};

    (void)user;
    rtfit_patch_call(patch, beside(first(patch, "STG"), RTFIT_BEFORE), "crowd", &words, 1);
}

static const struct rtfit_cubin_function *loaded_kernel(const struct fixture *fixture)
{
    return rtfit_cubin_find_function(program_cubin(fixture->rig.program), fixture->workload.kernel);
}

static void a_device_function_may_have_more_than_24_registers(void **state)
{
    struct fixture *fixture = *state;
    const struct problem *problem = fixture->problem;
    struct sample device = sample_open(PATCH_INPUTS "/relocatable.sm_%u.cubin",
                                       rtfit_cubin_info(fixture->sample.cubin)->sm);

    fixture->device_code = device.cubin;
    run(fixture, "exclusive_or", 0, call_crowd);
    sample_close(&device);
    assert_true(loaded_kernel(fixture)->registers > 40);
    for (unsigned i = 0; i < THREADS; i++)
        assert_int_equal(problem->out.words[i], problem->a.words[i] ^ problem->b.words[i]);
}

static void a_kernel_without_room_spills_and_keeps_its_count(void **state)
{
    static test_tool *const tools[] = {tool_sum_accesses, tool_trace_addresses, tool_trace_results};
    static union buffer expected;
    struct fixture *fixture = *state;
    const struct rtfit_cubin_function *original = sample_function(&fixture->sample, "crowded");

    patch_kernel(fixture, "crowded", 3, tool_count_warps);
    rig_load(&fixture->rig, &fixture->sample);
    rig_prepare(&fixture->rig, &fixture->workload);
    rig_launch(&fixture->rig, &fixture->workload);
    expected = fixture->problem->out;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        run(fixture, "crowded", 3, tools[i]);
        assert_int_equal(loaded_kernel(fixture)->registers, 32);
        assert_true(loaded_kernel(fixture)->stack_bytes > original->stack_bytes);
        assert_memory_equal(&fixture->problem->out, &expected, sizeof(expected));
    }
}

static void sums_give_the_lowest_and_the_highest_sector(void **state)
{
    struct fixture *fixture = *state;
    const struct rtfit_access_sums guarded_store = {3, 20, RTFIT_SECTOR_SEEN + fixture->rig.out,
                                                    RTFIT_SECTOR_SEEN + fixture->rig.out + 64};

    run(fixture, "guarded", 20, tool_sum_accesses);
    assert_memory_equal(&fixture->rig.counters[4], &guarded_store, sizeof(guarded_store));
}

static uint64_t find_total(const char *name, void *rig)
{
    return strcmp(name, "shared_total") == 0 ? ((const struct rig *)rig)->out : 0;
}

static void a_binding_shares_the_original_variables(void **state)
{
    struct fixture *fixture = *state;

    fixture->rig.binding.find_variable = find_total;
    fixture->rig.binding.user = &fixture->rig;
    run(fixture, "add_to_variable", 7, tool_count_warps);
    assert_int_equal(fixture->problem->out.words[1], 7 * THREADS);
}

#define ON(arch, test)                                   \
    {                                                    \
#test " on " arch, test, set_up, tear_down, arch \
    }
#define ON_BOTH(test) ON("sm_87", test), ON("sm_90", test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_call_gets_every_kind_of_value),
        ON_BOTH(a_trace_holds_every_kind_of_value),
        ON("sm_90", a_trace_follows_a_uniform_register),
        ON("sm_90", a_call_sets_a_uniform_register),
        ON("sm_90", a_call_sets_a_uniform_predicate),
        ON_BOTH(a_device_function_may_be_variadic),
        ON_BOTH(a_call_replaces_an_instruction),
        ON_BOTH(a_call_sets_a_predicate),
        ON("sm_90", a_call_puts_aside_a_barrier_that_the_program_uses),
        ON_BOTH(a_device_function_may_have_more_than_24_registers),
        ON_BOTH(a_kernel_without_room_spills_and_keeps_its_count),
        ON_BOTH(sums_give_the_lowest_and_the_highest_sector),
        ON_BOTH(a_binding_shares_the_original_variables),
    };

    return RUN_TESTS(tests);
}
