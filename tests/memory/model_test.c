#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "memory/model_file.h"
#include "support/test.h"

#define ONE_CLASS "format: 1\nclasses: [{up_to: 1KiB, pool: 4KiB, granularity: 16B}]\n"
#define GMAI_SIZES "PSZ 65536\nGRN 256\nSCL 1 1 4 1 1024\nSCL 2 5 255 1025 65280\n"

static struct allocator_model load(const char *name)
{
    struct allocator_model model;
    struct rtfit_error error;

    assert_ok(model_load(name, &model, &error), error);
    return model;
}

static void assert_refused(const char *text, const char *message)
{
    struct allocator_model model;
    struct rtfit_error error;

    write_text_file("m", text);
    assert_false(model_load("m", &model, &error));
    assert_contains(error.message, message);
}

static void shipped_models_state_their_source_and_what_is_unconfirmed(void **state)
{
    static const char *const names[] = {"tx2", "cuda-desktop", "pytorch"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct allocator_model model = load(names[i]);

        assert_string_equal(model.name, names[i]);
        assert_true(*model.source && *model.unconfirmed);
    }
}

static void a_saved_model_reads_back_the_same(void **state)
{
    struct allocator_model model = load("pytorch");
    struct rtfit_error error;

    (void)state;
    strcpy(model.name, "odd: \"name\"\n");
    model.classes[0].granularity_bytes = MODEL_UNKNOWN;
    model.classes[1].pool_header_bytes = 48;
    model.context_bytes = (UINT64_C(5) << 30) + 1;
    model.classes[1].header_bytes = 8;
    model.classes[1].padding_bytes = 24;
    model.classes[1].initial_pools = 2;
    model.classes[0].grows = true;
    model.large_steps = 4;
    model.large_padding_bytes = 4096;
    model.details = (struct policy_details){
        HOLE_ORDER_LAST_FREED, true, true, true, true, true, true, true, true, EXPANSION_OF_NEWEST};
    model.expansion_ppm = 750001;
    model.shrinking = SHRINKING_KEEP_ONE;
    model.self_test = (struct self_test){20, .under_ppm = 501, .under_bytes = 7, .over_ppm = 30000};
    assert_ok(model_save(&model, "saved.yaml", &error), error);
    struct allocator_model again = load("saved.yaml");

    assert_string_equal(again.name, model.name);
    assert_string_equal(again.source, model.source);
    assert_memory_equal(again.classes, model.classes, 2 * sizeof(model.classes[0]));
    assert_memory_equal(&again.self_test, &model.self_test, sizeof(model.self_test));
    assert_int_equal(again.context_bytes, model.context_bytes);
    assert_int_equal(again.large_steps, 4);
    assert_int_equal(again.large_padding_bytes, 4096);
    assert_memory_equal(&again.details, &model.details, sizeof(model.details));
    assert_int_equal(again.expansion_ppm, 750001);
    assert_int_equal(again.shrinking, SHRINKING_KEEP_ONE);
    assert_true(again.per_stream);
}

static void a_policy_that_is_left_out_is_unknown(void **state)
{
    char names[128];

    (void)state;
    write_text_file("m", ONE_CLASS "coalescing: yes\nsplitting: no\nexpansion: when full\n"
                                   "shrinking: Never\n");
    struct allocator_model model = load("m");

    model_name_unknown_policies(&model, names, sizeof(names));
    assert_string_equal(names, "pool_choice, fit");
    assert_int_equal(model.large_multiple_bytes, MODEL_UNKNOWN);
}

static void the_margin_is_rounded_up(void **state)
{
    struct allocator_model model = {.self_test = {1, .under_ppm = 25000, .under_bytes = 100}};

    (void)state;
    assert_int_equal(model_margin_bytes(&model, 1000), 125);
    assert_int_equal(model_margin_bytes(&model, 1001), 126);
}

static void contradictions_are_refused_with_their_line(void **state)
{
    (void)state;
    assert_refused("format: 1\npool: 4KiB\ngranularity: 16B\nclasses:\n- up_to: 5KiB\n",
                   "m:5: with headers and granularity its largest request takes 5120 bytes");
    assert_refused("format: 1\npool: 4KiB\ngranularity: 8KiB\nclasses: [{up_to: 1B}]\n",
                   "takes 8192 bytes, but its pool has 4096");
    assert_refused(ONE_CLASS "header: 3073B\n", "takes 4112 bytes");
    assert_refused("format: 1\npool: 4KiB\ngranularity: 1B\nclasses:\n- up_to: 2B\n- up_to: 2B\n",
                   "m:6: up_to must be above that of the class before");
    assert_refused("format: 1\npool: 4KiB\nclasses: [{up_to: 1B, granularity: 0B}]\n",
                   "needs a granularity above zero");
    assert_refused(ONE_CLASS "large_multiple: 0B\n", "large_multiple must be more than zero");
    assert_refused(ONE_CLASS "context: 300TiB\n", "at most 256TiB");
    assert_refused(ONE_CLASS "expansion: 120%\n", "cannot be above 100%");
    assert_refused(ONE_CLASS "fit: tight\n", "m:3: fit: 'tight' is not one of");
    assert_refused(ONE_CLASS "self_test: {sequences: 1, under: 0.3}\n", "a share such as");
    assert_refused("format: 2\nnovelty: 1\n", "use a newer rtfit");
    assert_refused("board: x\n", "m is not an allocator model");
}

static void a_missing_model_lists_the_shipped_ones(void **state)
{
    struct allocator_model model;
    struct rtfit_error error;

    (void)state;
    assert_false(model_load("tx3", &model, &error));
    assert_contains(error.message, "cuda-desktop or pytorch or tx2");
}

static void a_gmai_file_is_a_model_whose_last_class_reaches_the_pool_size(void **state)
{
    (void)state;
    write_text_file("info.cfg", "DEV Some GPU\r\n" GMAI_SIZES "LGM 8192\nPOL Worst fit\nCLS 0\n"
                                "EXP Threshold\nUSG Last created\nSHR Yes. Last pool deleted\n");
    struct allocator_model model = load("info.cfg");

    assert_int_equal(model.class_count, 2);
    assert_int_equal(model.classes[0].up_to_bytes, 1024);
    assert_int_equal(model.classes[1].up_to_bytes, 65536);
    assert_int_equal(model.classes[1].granularity_bytes, 256);
    assert_int_equal(model.large_multiple_bytes, 8192);
    assert_int_equal(model.fit, FIT_WORST);
    assert_int_equal(model.coalescing, ANSWER_NO);
    assert_int_equal(model.splitting, ANSWER_UNKNOWN);
    assert_int_equal(model.expansion_ppm, MODEL_UNKNOWN);
    assert_int_equal(model.pool_choice, POOL_CHOICE_NEWEST);
    assert_int_equal(model.shrinking, SHRINKING_LAST);
    assert_int_equal(model.shares_dram, ANSWER_UNKNOWN);
}

static void a_gmai_file_reads_the_same_as_people_save_it(void **state)
{
    static const char *const forms[] = {
        "Results\r\npsz\u00a065536\r\n\r\ngrn\t256\r\nscl 1 1 255 1 65280\r\npol "
        "WORST\u00a0FIT\r\n",
        "PSZ;65.536;;;;\nGRN;256;;;;\n;;;;;\nSCL;1;1;255;1;65.280\nPOL;Worst fit;;;;\n",
        "\"PSZ\",\"65,536\"\n\"GRN\",\"256\"\n\"SCL\",1,1,255,1,\"65,280\"\n\"POL\",\"Worst "
        "fit\"\n",
        "PSZ = 64 KiB\nGRN=256\nSCL 1 1 255 1 65280\nPOL = Worst fit\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct allocator_model model;
        struct rtfit_error error;

        write_text_file("m", forms[i]);
        assert_ok(model_load("m", &model, &error), error);
        assert_int_equal(model.classes[0].pool_bytes, 65536);
        assert_int_equal(model.classes[0].granularity_bytes, 256);
        assert_int_equal(model.fit, FIT_WORST);
    }
}

static void a_damaged_gmai_file_is_refused(void **state)
{
    (void)state;
    assert_refused("PSZ 65536\nGRN 256\n", "cut short");
    assert_refused(GMAI_SIZES "PSZ 4096\n", "m:5: PSZ: it is given twice");
    assert_refused(GMAI_SIZES "SCL 3 1 2\n", "m:5: SCL: expected five numbers");
    assert_refused(GMAI_SIZES "SCL 3 1 2 9 10\n", "must begin at 65281 bytes");
    assert_refused(GMAI_SIZES "LGM 4.000\n", "m:5: '4.000' is ambiguous");
    assert_refused(GMAI_SIZES "POL Snug\n", "'Snug' has none of the words");
    assert_refused(GMAI_SIZES "XYZ 1\n", "m:5: 'XYZ 1' begins with none of GMAI's keys");
    assert_refused("PSZ 512\nGRN 256\nSCL 1 1 4 1 1024\n", "its pool has 512");
}

static void tx2_has_the_rules_that_gmai_found(void **state)
{
    (void)state;
    test_needs_data();
    struct allocator_model ours = load("tx2");
    struct allocator_model theirs = load(DATA_DIR "/allocations/tx2-info.cfg");

    memcpy(theirs.name, ours.name, sizeof(ours.name));
    memcpy(theirs.source, ours.source, sizeof(ours.source));
    memcpy(theirs.unconfirmed, ours.unconfirmed, sizeof(ours.unconfirmed));
    struct rtfit_error error;

    assert_ok(model_save(&ours, "ours", &error) && model_save(&theirs, "theirs", &error), error);
    expect_status(0, "diff ours theirs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_models_state_their_source_and_what_is_unconfirmed),
        cmocka_unit_test(a_saved_model_reads_back_the_same),
        cmocka_unit_test(a_policy_that_is_left_out_is_unknown),
        cmocka_unit_test(the_margin_is_rounded_up),
        cmocka_unit_test(contradictions_are_refused_with_their_line),
        cmocka_unit_test(a_missing_model_lists_the_shipped_ones),
        cmocka_unit_test(a_gmai_file_is_a_model_whose_last_class_reaches_the_pool_size),
        cmocka_unit_test(a_gmai_file_reads_the_same_as_people_save_it),
        cmocka_unit_test(a_damaged_gmai_file_is_refused),
        cmocka_unit_test(tx2_has_the_rules_that_gmai_found),
    };

    return RUN_TESTS(tests);
}
