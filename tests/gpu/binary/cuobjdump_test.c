/* `gpu list` against cuobjdump, on the corpus and on every architecture and container. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "gpu/binary/inputs.h"

static size_t compared_count;

/* "CONSTANT[3]:400", or "STACK:UNKNOWN". */
static void compare_figure(json_t *owner, const char *figure)
{
    const char *text = strchr(figure, ':') + 1;
    uint64_t value = strtoull(text, NULL, 10);

    if (text_starts_with(figure, "CONSTANT["))
        assert_int_equal(constant_bank_bytes(owner, strtoull(strchr(figure, '[') + 1, NULL, 10)),
                         value);
    else if (text_starts_with(figure, "GLOBAL:"))
        assert_int_equal(json_u64_at(owner, "global_bytes"), value);
    else if (text_starts_with(figure, "REG:"))
        assert_int_equal(json_u64_at(owner, "registers"), value);
    else if (text_starts_with(figure, "SHARED:"))
        assert_int_equal(json_u64_at(owner, "shared_bytes"), value);
    else if (strcmp(figure, "STACK:UNKNOWN") == 0)
        assert_true(json_is_null(json_at(owner, "stack_bytes")));
    else if (text_starts_with(figure, "STACK:"))
        assert_int_equal(json_u64_at(owner, "stack_bytes"), value);
}

static void compare_figures(json_t *owner, char *line)
{
    size_t bank_count = 0;
    char *rest = NULL;

    for (char *figure = strtok_r(line, " ", &rest); figure; figure = strtok_r(NULL, " ", &rest)) {
        compare_figure(owner, figure);
        bank_count += text_starts_with(figure, "CONSTANT[");
    }
    assert_true(json_array_size(json_at(owner, "constant_banks")) <= bank_count);
}

static void compare_resources(const char *path)
{
    json_t *image = json_at(expect_json(0, "rtfit gpu list --json '%s'", path), "images.0");
    char *usage = strdup(expect_status(0, "cuobjdump -res-usage '%s'", path).out);
    struct line_reader reader = {.rest = usage};
    size_t function_count = 0;

    for (char *line = text_next_line(&reader); line; line = text_next_line(&reader)) {
        if (strcmp(line, "Common:") == 0)
            compare_figures(image, text_next_line(&reader));
        if (!text_starts_with(line, "Function "))
            continue;
        line[strlen(line) - 1] = '\0';
        json_t *function = function_named(image, line + strlen("Function "));

        function_count++;
        /* cuobjdump gives a device function zeros, whatever it uses. */
        if (json_is_true(json_at(function, "kernel"))) {
            compare_figures(function, text_next_line(&reader));
            compared_count++;
        }
    }
    assert_int_equal(json_array_size(json_at(image, "functions")), function_count);
    free(usage);
}

static void resources_are_those_of_cuobjdump(void **state)
{
    glob_t paths;

    (void)state;
    assert_int_equal(glob(INPUTS "/*.cubin", 0, NULL, &paths), 0);
    assert_int_equal(glob(BUILD_DIR "/corpus/*.cubin", GLOB_APPEND, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        compare_resources(paths.gl_pathv[i]);
    print_message("%zu kernels in %zu cubins\n", compared_count, paths.gl_pathc);
    assert_true(compared_count > 1000);
    globfree(&paths);
}

static void extracted_cubins_are_those_of_cuobjdump(void **state)
{
    static const char *const files[] = {"program",     "library.so", "kernels.o",  "archive.a",
                                        "none.fatbin", "lz4.fatbin", "zstd.fatbin"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        expect_status(0,
                      "set -e; rm -rf ours theirs; mkdir theirs\n"
                      "rtfit gpu list $INPUTS/%s --extract ours\n"
                      "(cd theirs && cuobjdump -all -xelf all $INPUTS/%s)\n"
                      "for who in ours theirs; do\n"
                      "    cksum $who/*.cubin | cut -d' ' -f1,2 | sort >$who.txt\n"
                      "done\n"
                      "test -s ours.txt; diff ours.txt theirs.txt",
                      files[i], files[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resources_are_those_of_cuobjdump),
        cmocka_unit_test(extracted_cubins_are_those_of_cuobjdump),
    };

    inputs_set_environment();
    return RUN_TESTS(tests);
}
