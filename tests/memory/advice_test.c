#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "memory/packing.h"
#include "memory/recorded.h"

static json_t *advice_of_kind(const char *kind, const char *options)
{
    json_t *list = json_at(expect_json(0, "rtfit footprint r --json %s", options), "advice");

    for (size_t i = 0; i < json_array_size(list); i++) {
        if (strcmp(json_string_at(json_array_get(list, i), "kind"), kind) == 0)
            return json_array_get(list, i);
    }
    return NULL;
}

static uint64_t reserved(const char *model)
{
    return json_u64_at(expect_json(0, "rtfit footprint r --json -a %s", model),
                       "peak_reserved_bytes");
}

static void record_cells(size_t count, uint64_t bytes)
{
    begin_recording("r");
    called_from("image");
    allocated(600 * KIB);
    called_from("cell");
    allocated_many(count, bytes);
    end_recording();
}

static void merging_saves_what_the_merged_program_does(void **state)
{
    (void)state;
    record_cells(7500, 84);
    json_t *merge = advice_of_kind("merge", "-a tx2 --align 16B");

    assert_string_equal(json_string_at(merge, "stack"), "cell");
    assert_int_equal(json_u64_at(merge, "buffers"), 7500);
    assert_int_equal(json_u64_at(merge, "to_bytes"), 7500 * 96);
    assert_int_equal(json_u64_at(merge, "saving_bytes"), 4 * MIB);
    assert_int_equal(json_u64_at(merge, "peak_reserved_bytes"), 2 * MIB);
    record_cells(1, 7500 * 96);
    assert_int_equal(reserved("tx2"), 2 * MIB);
}

static void a_size_just_past_half_a_pool_is_named(void **state)
{
    (void)state;
    record_cells(10, MIB + 16);
    json_t *resize = advice_of_kind("resize", "-a tx2");

    assert_int_equal(json_u64_at(resize, "from_bytes"), MIB + 16);
    assert_int_equal(json_u64_at(resize, "to_bytes"), MIB);
    assert_int_equal(json_u64_at(resize, "saving_bytes"), 8 * MIB);
    assert_contains(expect_status(0, "rtfit footprint r -a tx2").out,
                    "Ask for 1,048,576 bytes, not 1,048,592 (10 buffers)");
    record_cells(10, MIB);
    assert_int_equal(reserved("tx2"), 12 * MIB);
}

static void a_size_just_past_a_page_or_a_class_is_named(void **state)
{
    (void)state;
    record_cells(3, 4 * MIB + 1);
    assert_int_equal(json_u64_at(advice_of_kind("resize", "-a cuda-desktop"), "to_bytes"), 4 * MIB);
    record_cells(1, 1030 * KIB);
    json_t *resize = advice_of_kind("resize", "-a pytorch");

    assert_int_equal(json_u64_at(resize, "to_bytes"), MIB);
    assert_int_equal(json_u64_at(resize, "saving_bytes"), 20 * MIB);
}

static void what_saves_nothing_is_not_advised(void **state)
{
    (void)state;
    record_cells(100, 513);
    assert_int_equal(
        json_array_size(json_at(expect_json(0, "rtfit footprint r -a tx2 --json"), "advice")), 0);
}

/* A caching allocator cannot serve the third from the first two, but an arena can. */
static void record_stages(void)
{
    begin_recording("r");
    called_from("odd */ name /* ?\?/");
    uint64_t first = allocated(30 * MIB);
    uint64_t second = allocated(30 * MIB);

    freed(first);
    freed(second);
    allocated(50 * MIB);
    allocated(10 * MIB - 1);
    end_recording();
}

static void an_arena_reuses_the_bytes_of_buffers_that_are_gone(void **state)
{
    (void)state;
    record_stages();
    json_t *arena = advice_of_kind("arena", "-a pytorch");

    assert_int_equal(json_u64_at(arena, "to_bytes"), 60 * MIB);
    assert_int_equal(json_u64_at(arena, "saving_bytes"), 50 * MIB);
}

static void the_arena_header_compiles_and_holds_the_offsets(void **state)
{
    (void)state;
    record_stages();
    write_text_file("use.c", "#include <stdio.h>\n#include \"arena.h\"\nint main(void) {\n"
                             "for (int i = 0; i < RTFIT_ARENA_0_BUFFERS; i++)\n"
                             "printf(\"%d \", (int)(rtfit_arena_0[i].offset >> 20));\n"
                             "printf(\"in %d\", (int)(RTFIT_ARENA_0_BYTES >> 20)); }\n");
    expect_status(0, "rtfit footprint r --arena-header arena.h");
    assert_string_equal(expect_status(0, "cc -std=c11 -Wall -Werror use.c && ./a.out").out,
                        "0 30 0 50 in 60");
    begin_recording("r");
    end_recording();
    expect_error(2, "arena.h was not written", "rtfit footprint r --arena-header arena.h");
}

static void largest_first_wins_where_order_of_birth_leaves_a_gap(void **state)
{
    struct packed_buffer buffers[] = {{16, 0, 2}, {16, 1, 5}, {32, 3, 4}};
    struct rtfit_error error;
    uint64_t bytes;

    (void)state;
    assert_ok(pack_buffers(buffers, COUNT_OF(buffers), 16, &bytes, &error), error);
    assert_int_equal(bytes, 48);
}

static void assert_apart(const struct packed_buffer *a, const struct packed_buffer *b)
{
    if (a->born < b->died && b->born < a->died)
        assert_true(a->offset + a->bytes <= b->offset || b->offset + b->bytes <= a->offset);
}

static void buffers_that_live_together_never_overlap(void **state)
{
    struct packed_buffer buffers[100];
    struct rtfit_error error;
    uint64_t bytes;

    (void)state;
    for (uint64_t seed = 0, random = 0; seed < 100; seed++) {
        for (size_t i = 0; i < COUNT_OF(buffers); i++) {
            uint64_t died = (i + random_between(&random, 0, seed)) * 256 + i + 1;

            buffers[i] = (struct packed_buffer){random_between(&random, 1, 5000), i * 256, died};
        }
        assert_ok(pack_buffers(buffers, COUNT_OF(buffers), 64, &bytes, &error), error);
        for (size_t a = 0; a < COUNT_OF(buffers); a++) {
            assert_true(buffers[a].offset % 64 == 0 &&
                        buffers[a].offset + buffers[a].bytes <= bytes);
            for (size_t b = 0; b < a; b++)
                assert_apart(&buffers[a], &buffers[b]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merging_saves_what_the_merged_program_does),
        cmocka_unit_test(a_size_just_past_half_a_pool_is_named),
        cmocka_unit_test(a_size_just_past_a_page_or_a_class_is_named),
        cmocka_unit_test(what_saves_nothing_is_not_advised),
        cmocka_unit_test(an_arena_reuses_the_bytes_of_buffers_that_are_gone),
        cmocka_unit_test(the_arena_header_compiles_and_holds_the_offsets),
        cmocka_unit_test(largest_first_wins_where_order_of_birth_leaves_a_gap),
        cmocka_unit_test(buffers_that_live_together_never_overlap),
    };

    return RUN_TESTS(tests);
}
