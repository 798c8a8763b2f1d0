#include "support/test.h"

#include "base/array.h"

#define PREDICT "rtfit predict --json --budget 1GiB/s profile.csv --clock 500MHz "
#define ROWS "0,0,0,0,0,0\n1,1000,533,100,640,64\n2,1500,800,90,100,0\n"

static void differences_add_up_to_a_run(void **state)
{
    static const char *const files[] = {
        ROWS,
        "A profile\r\nindex;cpu_cycles;dram_cycles;busy_cycles;reads;writes\r\n"
        "0;0;0;0;0;0\r\n\"1\";1000;533;100;640;64\r\n2;1500;800;90;100;0\r\n;;;;;\r\n",
        "2024 run "
        "7\n0;0;0;0;0;0\n1;1.000;533;100;640;64\n2;1.500;800;90;100;0\nTotal;2.500;;;740;64\n",
        "0,0,0,0,0,0\n1,\"1,000\",533,100,640,64\n2,\"1,500\",800,90,100,0\n",
        "0\t0\t0\t0\t0\t0\n1\t1\u00a0000\t533\t100\t640\t64\n2\t1 500\t800\t90\t100\t0\n",
        "0,0,0,0,0,0\n1,1.000E+03,533,1.00E+02,6.40E+02,6.4e1\n2,1500.0,800,90,100,0E+00\n",
        "0.000,0.000,0,0,0,0\n1.000,1000.000,533,100,640.000,64.000\n2.000,1500,800,90,100.000,0\n",
        "Writes,Reads,note,Index,CPU cycles,DRAM "
        "cycles,Busy\n64,640,x,0,1000,5,1\n0,100,,1,1500,8,9\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text_file("profile.csv", files[i]);
        json_t *result = expect_json(0, PREDICT "--event-size 32B");

        assert_int_equal(json_u64_at(result, "isolated_ns"), 5000);
        assert_int_equal(json_u64_at(result, "read_events"), 740);
        assert_int_equal(json_u64_at(result, "write_events"), 64);
        assert_int_equal(json_u64_at(result, "predictions.0.budget_events"), 33554);
    }
}

static void counts_of_bytes_become_whole_lines(void **state)
{
    (void)state;
    write_text_file("profile.csv", ROWS "3,-2147483648,0,0,0,0\n");
    json_t *result = expect_json(0, PREDICT "--event-size 1B");

    assert_int_equal(json_u64_at(result, "read_events"), 12);
    assert_int_equal(json_u64_at(result, "event_bytes"), 64);
    assert_int_equal(json_u64_at(result, "isolated_ns"), 5000 + 4294967296);
}

static void what_is_unsaid_or_damaged_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {ROWS "4,1,1,1,1,1\n", "profile.csv:4: the index 4 is out of order"},
        {ROWS ROWS, "profile.csv:4: the index 0 is out of order"},
        {ROWS "3,1000,5", "profile.csv:4: a row must be six whole numbers"},
        {ROWS "3,1.000,5,5,5,5\n", "profile.csv:4: '1.000' is ambiguous"},
        {ROWS "3,1.234,5,5,5.0,5\n", "profile.csv:4: '1.234' is ambiguous"},
        {ROWS "3,1,5,5,1.2E+09,5\n", "profile.csv:4: reads is '1.2E+09', which has lost digits"},
        {ROWS "3,1,5,5,2.5,5\n", "profile.csv:4: reads is '2.5'; it must be a whole number"},
        {ROWS "#REF!,1,5,5,900,5\n", "profile.csv:4: index is '#REF!'"},
        {"n/a,1,5,5,900,5\n1,1,1,1,1,1\n", "profile.csv:1: index is 'n/a'"},
        {ROWS "Total,2500,1333,190,999,64\n",
         "the total of the reads is 999, and the rows above have 740"},
        {"n,cpu_cycles,dram_cycles,busy_cycles,writes,reads\n" ROWS, "the profiler's order"},
        {"0,0,0,0,5,5\n", "covers no time"},
    };

    (void)state;
    write_text_file("profile.csv", ROWS);
    expect_error(2, "--event-size 64B", PREDICT);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text_file("profile.csv", cases[i][0]);
        expect_error(2, cases[i][1], PREDICT "--event-size 64B");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(differences_add_up_to_a_run),
        cmocka_unit_test(counts_of_bytes_become_whole_lines),
        cmocka_unit_test(what_is_unsaid_or_damaged_is_refused),
    };

    return RUN_TESTS(tests);
}
