#include <stdlib.h>
#include <string.h>

#include "base/yaml.h"
#include "support/test.h"

struct board {
    const char *name;
    uint64_t line_bytes;
    bool partitioned;
};

static bool read_board(const char *text, struct yaml_value *root, struct board *board,
                       struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"name", yaml_read_text, offsetof(struct board, name), true},
        {"cache_line", yaml_read_bytes, offsetof(struct board, line_bytes)},
        {"partitioned", yaml_read_flag, offsetof(struct board, partitioned)},
        {0},
    };

    return yaml_load(text, "b.yaml", root, error) && yaml_read_fields(root, fields, board, error);
}

static void keys_match_in_any_case_and_absent_ones_keep_their_value(void **state)
{
    struct board board = {.partitioned = true};
    struct rtfit_error error;
    struct yaml_value root;

    (void)state;
    assert_ok(read_board("---\nName: s32v\nCache-Line: 64 B\n---\n", &root, &board, &error), error);
    assert_string_equal(board.name, "s32v");
    assert_int_equal(board.line_bytes, 64);
    assert_true(board.partitioned);
    yaml_release(&root);
}

static void a_file_reads_the_same_as_people_type_it(void **state)
{
    static const char *const forms[] = {
        "Our board, rev. B\n=====\n\n# Note: new\nname: a\ncache_line: 1,5KiB\n",
        "Name of the board\n---\nname: a\ncache_line: 1.5KiB\n",
        "name:\u00a0a\u00a0\n\t\ncache_line:\t1.5\u00a0KiB\n",
        "name:\n\ta\ncache_line:\n\t\t1.5KiB\n",
        "{cache_line: 1,5 KiB, name: a}",
        "{name: a,cache_line: 1,536,000e-3B}",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct rtfit_error error;
        struct yaml_value root;
        struct board board = {0};

        assert_ok(read_board(forms[i], &root, &board, &error), error);
        assert_string_equal(board.name, "a");
        assert_int_equal(board.line_bytes, 1536);
        yaml_release(&root);
    }
}

static void keys_that_are_numbers_are_not_taken_for_decimals(void **state)
{
    struct rtfit_error error;
    struct yaml_value root;

    (void)state;
    assert_ok(yaml_load("{0: 30,1: 40,2: [5,6]}", "t", &root, &error), error);
    assert_string_equal(yaml_find(&root, "0")->text, "30");
    assert_string_equal(yaml_find(&root, "1")->text, "40");
    assert_int_equal(yaml_find(&root, "2")->children.count, 2);
    yaml_release(&root);
}

static void mistakes_are_named_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"name: a\nline: 64B\n", "b.yaml:2: line: there is no such key; the keys here are name,"},
        {"name: a\n\nNAME: b\n", "b.yaml:3: NAME: it is given on line 1 too"},
        {"cache_line: 64B\n", "b.yaml:1: 'name' is missing"},
        {"name: a\ncache_line: 64\n", "b.yaml:2: cache_line: '64' has no unit"},
        {"name:\n", "name: its value is missing"},
        {"name: [a]\n", "expected one value, not a list"},
        {"name: a\npartitioned: maybe\n", "'maybe' is not one of yes, no"},
        {"name: &a x\ncache_line: *a\n", "b.yaml:2: cache_line: aliases are not supported"},
        {"name: a\n---\nname: b\n", "b.yaml:3: a second document"},
        {"name: {a\n", "not valid YAML"},
        {"name: a\n# caf\xe9\n", "b.yaml:2: "},
        {"name: \"a\\0b\"\n", "NUL"},
        {"[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]", "nested 16 deep at most"},
        {"cache_line 64B\nname: a\n", "b.yaml:1: 'cache_line 64B' could be a title or a key"},
        {"Cache line:64B\nname: a\n", "write 'cache_line: VALUE'"},
        {"Draft 3: ours\nname: a\n", "if the line is a title, begin it with #"},
        {"{name: a, cache_line: 1,500KiB}", "cache_line: '1,500KiB' is ambiguous"},
        {"{name: a, cache_line: 1, 5KiB}", "5KiB: there is no such key"},
        {"name:\n  - a\n\t- b\n", "with spaces or with tabs, not both"},
        {"# nothing\n", "b.yaml is empty"},
        {"words\n", "expected keys with values"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rtfit_error error;
        struct yaml_value root;
        struct board board;

        assert_false(read_board(cases[i][0], &root, &board, &error));
        assert_contains(error.message, cases[i][1]);
        yaml_release(&root);
    }
}

static void written_text_reads_back(void **state)
{
    struct rtfit_error error;
    struct yaml_value root;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    (void)state;
    yaml_write_text(out, "a: \"b\"\\ #\n\tó😀 \xff\xc3");
    fclose(out);
    assert_ok(yaml_load(text, "t", &root, &error), error);
    assert_string_equal(root.text, "a: \"b\"\\ #\n\tó😀 ??");
    yaml_release(&root);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_match_in_any_case_and_absent_ones_keep_their_value),
        cmocka_unit_test(a_file_reads_the_same_as_people_type_it),
        cmocka_unit_test(keys_that_are_numbers_are_not_taken_for_decimals),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(written_text_reads_back),
    };

    return RUN_TESTS(tests);
}
