/* The small cases are GMAI's experiments, whose outcomes define the policies. */
#include <stdio.h>

#include "base/array.h"
#include "base/random.h"
#include "memory/model_file.h"
#include "memory/simulator.h"
#include "support/test.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define G UINT64_C(512)
#define POOL (16 * G)

static struct allocator_model model;
static struct simulator *simulator;
/* Numbered from 1, in the order of allocation. */
static struct block *blocks[64];
static uint64_t addresses[64];
static size_t count;

static void use_model(const char *name)
{
    struct rtfit_error error;

    simulator_destroy(simulator);
    simulator = NULL;
    assert_ok(model_load(name, &model, &error), error);
}

static void use_small_pools(void)
{
    use_model("tx2");
    model.classes[0].up_to_bytes = POOL;
    model.classes[0].pool_bytes = POOL;
}

static void start(void)
{
    struct rtfit_error error;

    simulator_destroy(simulator);
    assert_ok(simulator_create(&model, &simulator, &error), error);
    count = 0;
}

static uint64_t allocate(uint64_t bytes)
{
    struct rtfit_error error;

    count++;
    assert_ok(simulator_allocate(simulator, bytes, &blocks[count], &error), error);
    addresses[count] = block_address(blocks[count]);
    return addresses[count];
}

static void allocate_many(size_t times, uint64_t bytes)
{
    for (size_t i = 0; i < times; i++)
        allocate(bytes);
}

static void release(size_t number)
{
    struct rtfit_error error;

    assert_ok(simulator_free(simulator, blocks[number], &error), error);
}

static uint64_t reserved(void)
{
    return simulator_reserved_bytes(simulator);
}

/* Holes of 2g, 3g and g at blocks 1, 3 and 5, and a tail of 2g after block 6. */
static void make_holes(enum fit fit)
{
    static const uint64_t sizes[] = {2, 1, 3, 1, 1, 6};

    use_small_pools();
    model.fit = fit;
    start();
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        allocate(sizes[i] * G);
    release(1);
    release(3);
    release(5);
}

static void each_fit_picks_its_hole(void **state)
{
    (void)state;
    make_holes(FIT_BEST);
    assert_int_equal(allocate(G), addresses[5]);
    make_holes(FIT_FIRST);
    assert_int_equal(allocate(G), addresses[1]);
    assert_int_equal(allocate(G), addresses[1] + G);
    make_holes(FIT_WORST);
    assert_int_equal(allocate(G), addresses[3]);
    assert_int_equal(allocate(G), addresses[1]);
    make_holes(FIT_NEXT);
    assert_int_equal(allocate(G), addresses[6] + 6 * G);
    assert_int_equal(allocate(3 * G), addresses[3]);
    assert_int_equal(allocate(G), addresses[5]);
}

static void each_pool_choice_picks_its_pool(void **state)
{
    static const enum pool_choice choices[] = {POOL_CHOICE_OLDEST, POOL_CHOICE_BEST,
                                               POOL_CHOICE_NEWEST};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        use_small_pools();
        model.pool_choice = choices[i];
        start();
        allocate_many(9, POOL / 4);
        release(1);
        release(2);
        release(5);
        const uint64_t expected[] = {addresses[1], addresses[5], addresses[9] + POOL / 4};

        assert_int_equal(allocate(POOL / 4), expected[i]);
    }
}

static void holes_merge_and_split_only_where_the_model_says(void **state)
{
    (void)state;
    for (enum answer answer = ANSWER_YES; answer <= ANSWER_NO; answer++) {
        use_small_pools();
        model.coalescing = answer;
        model.splitting = answer;
        start();
        allocate_many(3, 2 * G);
        release(1);
        release(2);
        assert_int_equal(allocate(3 * G) == addresses[1], answer == ANSWER_YES);
        allocate(G);
        assert_int_equal(block_bytes(blocks[5]), answer == ANSWER_YES ? G : 2 * G);
    }
}

static void each_shrinking_gives_back_its_pools(void **state)
{
    /* Of three pools, those left after the second is emptied, and then the third. */
    static const uint64_t left[][2] = {
        [SHRINKING_NEVER] = {3, 3},    [SHRINKING_ANY] = {2, 1},      [SHRINKING_LAST] = {3, 2},
        [SHRINKING_TRAILING] = {3, 1}, [SHRINKING_KEEP_ONE] = {3, 2},
    };

    (void)state;
    for (enum shrinking policy = SHRINKING_NEVER; policy < COUNT_OF(left); policy++) {
        use_small_pools();
        model.shrinking = policy;
        start();
        allocate_many(3, POOL);
        release(2);
        assert_int_equal(reserved(), left[policy][0] * POOL);
        release(3);
        assert_int_equal(reserved(), left[policy][1] * POOL);
        simulator_trim(simulator);
        assert_int_equal(reserved(), POOL);
    }
}

static void a_threshold_adds_a_pool_early(void **state)
{
    (void)state;
    use_small_pools();
    model.expansion_ppm = 750000;
    start();
    allocate_many(11, G);
    assert_int_equal(reserved(), POOL);
    allocate(G);
    assert_int_equal(reserved(), 2 * POOL);
}

static void headers_take_room(void **state)
{
    (void)state;
    use_small_pools();
    model.header_bytes = 8;
    model.classes[0] = (struct size_class){2 * G, POOL, G, .pool_header_bytes = 64};
    start();
    allocate_many(7, G);
    assert_int_equal(reserved(), POOL);
    allocate(G);
    assert_int_equal(reserved(), 2 * POOL);
}

static void large_sizes_can_come_in_steps_with_padding(void **state)
{
    (void)state;
    use_small_pools();
    model.large_steps = 4;
    model.large_padding_bytes = 100;
    start();
    allocate(MIB + 1);
    assert_int_equal(reserved(), MIB + MIB / 4 + 100);
}

static void a_class_can_start_with_a_pool_and_keep_it(void **state)
{
    (void)state;
    use_small_pools();
    model.classes[0].initial_pools = 1;
    model.details.keeps_only_pool = true;
    start();
    assert_int_equal(reserved(), POOL);
    allocate_many(2, POOL);
    assert_int_equal(reserved(), 2 * POOL);
    release(1);
    release(2);
    assert_int_equal(reserved(), POOL);
}

static void a_heap_grows_by_what_its_last_hole_lacks(void **state)
{
    (void)state;
    use_small_pools();
    model.classes[0].up_to_bytes = MODEL_MAX_BYTES;
    model.classes[0].grows = true;
    start();
    allocate_many(2, POOL);
    assert_int_equal(addresses[2], addresses[1] + POOL);
    release(2);
    assert_int_equal(allocate(2 * POOL + G), addresses[2]);
    assert_int_equal(reserved(), 4 * POOL);
    release(1);
    release(3);
    assert_int_equal(allocate(4 * POOL), addresses[1]);
    assert_int_equal(reserved(), 4 * POOL);
}

static void a_large_request_past_4_gib_is_rounded_and_given_back(void **state)
{
    (void)state;
    use_model("tx2");
    start();
    allocate(5120 * MIB + 1);
    assert_int_equal(reserved(), 5120 * MIB + 4096);
    release(1);
    assert_int_equal(reserved(), 0);
}

static void kept_large_pools_are_used_again(void **state)
{
    (void)state;
    use_model("tx2");
    model.large_kept = ANSWER_YES;
    start();
    allocate(8 * MIB);
    release(1);
    allocate(8 * MIB);
    assert_int_equal(reserved(), 8 * MIB);
}

static void on_a_desktop_small_buffers_fill_a_large_ones_last_page(void **state)
{
    (void)state;
    use_model("cuda-desktop");
    model_variant(&model, 0, &model);
    start();
    allocate(3 * MIB - 1);
    assert_int_equal(allocate(MIB), addresses[1] + 3 * MIB);
    assert_int_equal(reserved(), 4 * MIB);
    assert_int_equal(allocate(MIB + 1) % (2 * MIB), 0);
    assert_int_equal(reserved(), 6 * MIB);
}

static void pytorch_sizes_segments_and_splits_blocks_by_its_rules(void **state)
{
    (void)state;
    use_model("pytorch");
    start();
    allocate(10 * MIB + 1);
    assert_int_equal(reserved(), 12 * MIB);
    allocate(9 * MIB);
    assert_int_equal(reserved(), 32 * MIB);
    allocate(10 * MIB);
    assert_int_equal(block_bytes(blocks[3]), 11 * MIB);
    allocate(MIB);
    assert_int_equal(reserved(), 34 * MIB);
}

static void a_request_that_needs_an_unknown_size_has_no_answer(void **state)
{
    struct rtfit_error error;

    (void)state;
    use_model("tx2");
    model.large_multiple_bytes = MODEL_UNKNOWN;
    start();
    allocate(1);
    assert_false(simulator_allocate(simulator, 3 * MIB, &blocks[2], &error));
    assert_int_equal(error.system_error, ENODATA);
    assert_contains(error.message, "large_multiple");
}

static void assert_steps_of(const char *path)
{
    json_t *recorded = json_load_file(path, 0, NULL);
    uint64_t first = json_u64_at(recorded, "0.device_ptr");

    use_model("cuda-desktop");
    struct allocator_model open = model;

    assert_true(json_array_size(recorded) > 10);
    for (size_t variant = 0; variant < model_variant_count(&open); variant++) {
        model_variant(&open, variant, &model);
        start();
        for (size_t i = 0; i < json_array_size(recorded); i++) {
            json_t *call = json_array_get(recorded, i);
            uint64_t address = allocate(json_u64_at(call, "num_bytes"));

            assert_int_equal(address - addresses[1], json_u64_at(call, "device_ptr") - first);
        }
    }
    json_decref(recorded);
}

static void cuda_desktop_takes_the_address_steps_of_a_real_driver(void **state)
{
    (void)state;
    test_needs_data();
    assert_steps_of(DATA_DIR "/allocations/cuda-addresses-1.json");
    assert_steps_of(DATA_DIR "/allocations/cuda-addresses-2.json");
}

static void assert_consistent(struct block *const *live, size_t slots, uint64_t requested)
{
    const struct class_usage *small = simulator_usage(simulator, 0);
    const struct class_usage *large = simulator_usage(simulator, 1);
    uint64_t in_blocks = 0;

    for (size_t a = 0; a < slots; a++) {
        in_blocks += live[a] ? block_bytes(live[a]) : 0;
        for (size_t b = 0; live[a] && b < slots; b++) {
            if (live[b] && a != b && block_address(live[a]) <= block_address(live[b]))
                assert_true(block_address(live[a]) + block_bytes(live[a]) <=
                            block_address(live[b]));
        }
    }
    assert_int_equal(small->requested_bytes + large->requested_bytes, requested);
    assert_int_equal(requested + small->rounding_bytes + large->rounding_bytes, in_blocks);
    assert_int_equal(small->reserved_bytes + large->reserved_bytes, reserved());
    assert_true(in_blocks + small->unused_bytes + large->unused_bytes <= reserved());
}

static void stress(uint64_t seed)
{
    struct block *live[48] = {0};
    uint64_t sizes[COUNT_OF(live)] = {0};
    uint64_t requested = 0;
    struct rtfit_error error;

    for (size_t step = 0; step < 400; step++) {
        size_t slot = random_between(&seed, 0, COUNT_OF(live) - 1);

        if (live[slot]) {
            assert_ok(simulator_free(simulator, live[slot], &error), error);
            requested -= sizes[slot];
            live[slot] = NULL;
        } else {
            sizes[slot] = random_between(&seed, 0, step % 8 ? 4 * G : 2 * POOL);
            assert_ok(simulator_allocate(simulator, sizes[slot], &live[slot], &error), error);
            requested += sizes[slot];
        }
        if (step % 100 == 99)
            assert_consistent(live, COUNT_OF(live), requested);
    }
}

static void under_every_policy_blocks_never_overlap_and_the_figures_add_up(void **state)
{
    struct allocator_model open;

    (void)state;
    model_init(&open);
    open.classes[open.class_count++] = (struct size_class){POOL, POOL, G};
    open.large_multiple_bytes = 4 * KIB;
    for (size_t variant = 0; variant < model_variant_count(&open); variant++) {
        model_variant(&open, variant, &model);
        model.large_shares_tail = variant % 7 == 0;
        start();
        stress(variant);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fit_picks_its_hole),
        cmocka_unit_test(each_pool_choice_picks_its_pool),
        cmocka_unit_test(holes_merge_and_split_only_where_the_model_says),
        cmocka_unit_test(each_shrinking_gives_back_its_pools),
        cmocka_unit_test(a_threshold_adds_a_pool_early),
        cmocka_unit_test(headers_take_room),
        cmocka_unit_test(a_heap_grows_by_what_its_last_hole_lacks),
        cmocka_unit_test(large_sizes_can_come_in_steps_with_padding),
        cmocka_unit_test(a_class_can_start_with_a_pool_and_keep_it),
        cmocka_unit_test(a_large_request_past_4_gib_is_rounded_and_given_back),
        cmocka_unit_test(kept_large_pools_are_used_again),
        cmocka_unit_test(on_a_desktop_small_buffers_fill_a_large_ones_last_page),
        cmocka_unit_test(pytorch_sizes_segments_and_splits_blocks_by_its_rules),
        cmocka_unit_test(a_request_that_needs_an_unknown_size_has_no_answer),
        cmocka_unit_test(cuda_desktop_takes_the_address_steps_of_a_real_driver),
        cmocka_unit_test(under_every_policy_blocks_never_overlap_and_the_figures_add_up),
    };

    return RUN_TESTS(tests);
}
