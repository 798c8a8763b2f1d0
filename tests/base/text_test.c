#include "support/test.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

static void every_encoding_and_line_end_reads_alike(void **state)
{
    static const char *const writers[] = {
        "printf 'a\\nµ\\n'",
        "printf 'a\\r\\nµ\\r\\n'",
        "printf 'a\\rµ\\r'",
        "printf '\\357\\273\\277a\\nµ\\n'",
        "printf 'a\\r\\nµ\\r\\n' | iconv -f UTF-8 -t UTF-16",
        "printf 'a\\nµ\\n' | iconv -f UTF-8 -t UTF-16BE",
    };
    struct file_contents contents;
    struct rtfit_error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        expect_status(0, "%s >text", writers[i]);
        assert_ok(text_read("text", 100, &contents, &error), error);
        assert_string_equal(contents.bytes, "a\nµ\n");
        free(contents.bytes);
    }
}

static void binary_and_oversized_files_are_refused(void **state)
{
    struct file_contents contents;
    struct rtfit_error error;

    (void)state;
    expect_status(0, "printf 'abcdef\\0' >binary");
    assert_false(text_read("binary", 100, &contents, &error));
    assert_string_equal(error.message, "binary: it is not a text file: it has a NUL character");
    assert_false(text_read("/dev/zero", 1024, &contents, &error));
    assert_contains(error.message, "larger than the limit of 1 KiB");
}

static void quoted_cells_keep_their_delimiters_and_quotes(void **state)
{
    char line[] = " a ;\"b;\"\"c\"\"\";;d";
    char *cells[3];

    (void)state;
    assert_int_equal(text_split_cells(line, ';', cells, COUNT_OF(cells)), 4);
    assert_string_equal(cells[0], "a");
    assert_string_equal(cells[1], "b;\"c\"");
    assert_string_equal(cells[2], "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_and_line_end_reads_alike),
        cmocka_unit_test(binary_and_oversized_files_are_refused),
        cmocka_unit_test(quoted_cells_keep_their_delimiters_and_quotes),
    };

    return RUN_TESTS(tests);
}
