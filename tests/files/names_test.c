/* Names of files, events, call sites and tasks stay text in whatever a command writes. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* An escape in 7 and in 8 bits, a turn of direction, a stray byte, and the marks of C and shells.
 */
#define HOSTILE "N\033[2J\xc2\x9b\xe2\x80\xae\xff\"'\\$(touch pwned)<&>;*"
#define FIXTURES "$SOURCE/tests/fixtures/format-1"

static void make_files(void)
{
    setenv("NAME", HOSTILE, 1); /* NOLINT(misc-misleading-bidirectional): that is the test. */
    expect_status(0, "cat " FIXTURES "/traffic.rtfit >\"$NAME.t\" && cat " FIXTURES
                     "/memory.rtfit >\"$NAME.m\" && cp " FIXTURES "/model.yaml \"$NAME.a\" && "
                     "printf %%s \"$NAME\" >name && printf '*/ #error ?\?/\\n#error' >>name");
    expect_status(0, "sqlite3 \"$NAME.t\" \"UPDATE properties SET value = readfile('name') WHERE "
                     "key IN ('read_event', 'command', 'caveat', 'board', 'cpu_model', 'cpus')\"");
    expect_status(0, "sqlite3 \"$NAME.m\" \"UPDATE sites SET stack = readfile('name') || id;"
                     "INSERT INTO gaps VALUES (1, 0, readfile('name'))\"");
    write_text_file("system.yaml", "board: {name: \"N\\e[2J\\x9b\", saturation: 97%,\n"
                                   "  partitioned_cache: yes, cpu: {fills_dram_at: 1GiB/s}}\n"
                                   "margin: 5%\naccept: [proxy, emulated, no_thrasher]\n"
                                   "fixed: [{name: \"N\\e[2J\\x9b\\u202e\", bandwidth: 1MiB/s}]\n"
                                   "tasks: [{name: \"N\\e[2J\\x9b\\u202e'\", recordings: [t], "
                                   "cpu: 0, every: 10s}]\n");
    expect_status(0, "cp \"$NAME.t\" t");
}

static const char *const commands[] = {
    "predict \"$NAME.t\" --budget 100MiB/s",
    "footprint \"$NAME.m\" --allocator \"$NAME.a\" --calls",
    "plan system.yaml",
    "record --event none -n 1 -o \"$NAME.new\" -- true \"$NAME\"",
};

static void assert_harmless(const char *command, const char *text)
{
    json_t *as_utf8 = json_string(text);

    if (!as_utf8 || strchr(text, '\033') || strstr(text, "\xc2\x9b") ||
        strstr(text, "\xe2\x80\xae")) /* NOLINT(misc-misleading-bidirectional) */
        test_fail("%s printed a name as it was:\n%s", command, text);
    json_decref(as_utf8);
}

static void no_name_reaches_the_terminal_as_a_control(void **state)
{
    (void)state;
    make_files();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *out = expect_status(0, "rtfit %s 2>&1", commands[i]).out;

        assert_contains(out, "N?[2J?");
        assert_harmless(commands[i], out);
    }
    assert_harmless("predict", expect_status(2, "rtfit predict \"$NAME.missing\"").err);
    expect_status(1, "test -e pwned");
}

static void json_stays_valid_and_keeps_the_name(void **state)
{
    (void)state;
    make_files();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        int word = (int)strcspn(commands[i], " ");
        char *text = json_dumps(
            expect_json(0, "rtfit %.*s --json%s", word, commands[i], commands[i] + word), 0);

        assert_contains(text, "N\\u001B[2J");
        free(text);
    }
}

static void an_arena_header_compiles_with_names_in_its_comments_alone(void **state)
{
    (void)state;
    make_files();
    expect_status(0, "rtfit footprint \"$NAME.m\" --allocator tx2 --arena-header arena.h && "
                     "grep -q 'touch pwned' arena.h && "
                     "cc -std=c11 -Wall -Wno-unused -Werror -fsyntax-only -xc arena.h && "
                     "! cc -std=c11 -E -P arena.h | grep 'pwned\\|#error'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_name_reaches_the_terminal_as_a_control),
        cmocka_unit_test(json_stays_valid_and_keeps_the_name),
        cmocka_unit_test(an_arena_header_compiles_with_names_in_its_comments_alone),
    };

    return RUN_TESTS(tests);
}
