/* Names stay text. Each format is read back by a parser that is not ours. */
#include <stdlib.h>

#include "made.h"
#include "report/escape.h"

#define BAD "\xef\xbf\xbd"
/* Markup, a formula, quotes, an escape, a byte that is not UTF-8 and a letter that is. */
#define NAME "=1+<script>x</script>]]>&\"\\,\x1b\xff é"
#define AS_READ "=1+<script>x</script>]]>&\"\\," BAD BAD " é"

static int set_up(void **state)
{
    int failed = test_enter_scratch(state);

    make_recording("<b>@.rtfit", (struct made){"'=<i>&\"\xff'", NAME, .runs = 1, .site = NAME,
                                               .kernel = NAME, .sectors = 1, .lost_events = 1});
    return failed ||
           run_command("rtfit report --json '<b>@.rtfit' --limit 1GiB -o r.html --csv r.csv "
                       "--junit r.xml --trace t.json >r.json")
                   .status != 1;
}

static void in_html_and_xml(void **state)
{
    (void)state;
    assert_string_equal(
        expect_status(0, "xmllint --xpath 'string(//figure[@class=\"kernels\"]//code)' r.html").out,
        AS_READ "\n");
    assert_string_equal(expect_status(0, "xmllint --xpath 'count(//script)' r.html").out, "0\n");
    assert_contains(expect_status(0, "xmllint --xpath 'string(//details[2]/pre)' r.html").out,
                    "<script>x</script>");
    assert_string_equal(
        expect_status(0, "xmllint --xpath 'string(//testcase/@classname)' r.xml").out,
        "=<i>&\"" BAD "\n");
    assert_contains(expect_status(0, "xmllint --xpath 'string(//system-err)' r.xml").out,
                    "<b>@.rtfit: 1 event lost");
}

static void in_json(void **state)
{
    (void)state;
    assert_contains(json_string_at(expect_json(0, "cat r.json"), "programs.0.kernels.0.name"),
                    "</script>]]>&\"\\,");
    assert_string_equal(
        json_string_at(expect_json(0, "grep -m1 read_bytes t.json | sed 's/,$//'"), "name"),
        AS_READ);
    assert_true(json_array_size(json_at(expect_json(0, "cat t.json"), "traceEvents")) > 2000);
}

static void in_csv(void **state)
{
    (void)state;
    assert_string_equal(
        expect_status(0,
                      "python3 -X utf8 -c \"import csv\n"
                      "rows = list(csv.reader(open('r.csv', newline='')))\n"
                      "assert all(len(row) == 8 for row in rows)\n"
                      "assert not any(cell[:1] in tuple('=+-@') for row in rows for cell in row)\n"
                      "print(next(row[2] for row in rows if row[0] == 'kernel'))\"")
            .out,
        "'" AS_READ "\n");
}

static void check_cell(const char *text, const char *expected)
{
    char *printed;
    size_t size;
    FILE *out = open_memstream(&printed, &size);

    print_csv_text(text, out);
    fclose(out);
    assert_string_equal(printed, expected);
    free(printed);
}

static void every_start_of_a_formula_is_disarmed(void **state)
{
    (void)state;
    check_cell("+1", "\"'+1\"");
    check_cell("-1", "\"'-1\"");
    check_cell("@A1", "\"'@A1\"");
    check_cell(" \t=A1", "\"'  =A1\"");
    check_cell("\r=A1", "\"" BAD "=A1\"");
    check_cell("a;=A1\n=B1", "\"a,=A1 =B1\"");
    check_cell("", "\"\"");
}

static void every_kind_of_bad_utf8_is_replaced(void **state)
{
    (void)state;
    check_cell("\xc0\xbc", "\"" BAD BAD "\"");
    check_cell("\xed\xa0\x80", "\"" BAD BAD BAD "\"");
    check_cell("\xf4\x90\x80\x80", "\"" BAD BAD BAD BAD "\"");
    check_cell("\xe2\x82", "\"" BAD BAD "\"");
    /* Valid, but no XML character, and the override of direction. */
    check_cell("\xef\xbf\xbf", "\"" BAD "\"");
    check_cell((const char[]){'\xe2', '\x80', '\xae', 0}, "\"" BAD "\"");
    check_cell("€😀", "\"€😀\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_html_and_xml),
        cmocka_unit_test(in_json),
        cmocka_unit_test(in_csv),
        cmocka_unit_test(every_start_of_a_formula_is_disarmed),
        cmocka_unit_test(every_kind_of_bad_utf8_is_replaced),
    };

    return cmocka_run_group_tests(tests, set_up, test_leave_scratch);
}
