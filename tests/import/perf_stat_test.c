#include "support/test.h"

#include <stdlib.h>

#include "base/array.h"

#define PREDICT "rtfit predict --json --budget 1GiB/s "

/* Summed apart from rtfit. The clocks are in nanoseconds. */
static void every_real_file_gives_its_totals(void **state)
{
    static const struct {
        const char *file;
        const char *event;
        uint64_t wall_ns;
        uint64_t events;
    } cases[] = {
        {"decimal-comma.csv", "page-faults", 335988507, 146},
        {"decimal-comma.csv", "task-clock", 335988507, 88790000},
        {"decimal-comma.jsonl", "task-clock", 350273774, 99291862},
        {"interval.csv", "page-faults", 338044654, 122},
        {"interval.csv", "task-clock", 338044654, 86860000},
        {"interval.jsonl", "page-faults", 337962140, 120},
        {"interval.jsonl", "task-clock", 337962140, 86300358},
        {"per-cpu.csv", "cpu-clock", 201716321, 405910000},
        {"per-cpu.jsonl", "cpu-clock", 201060020, 406051714},
        {"plain-text.txt", "page-faults", 1000214882, 193097},
        {"plain-text.txt", "task-clock", 1000214882, 991000000},
        {"summary-and-comma-in-event.csv", "software/config=2,period=1000/", 416579515, 118},
        {"summary-and-comma-in-event.csv", "task-clock", 416579515, 165340000},
    };

    (void)state;
    test_needs_data();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *result =
            expect_json(0, PREDICT "$DATA/perf/%s --event %s", cases[i].file, cases[i].event);

        assert_int_equal(json_u64_at(result, "isolated_ns"), cases[i].wall_ns);
        assert_int_equal(json_u64_at(result, "read_events"), cases[i].events);
        assert_string_equal(json_string_at(result, "evidence"), "proxy");
    }
}

static void every_form_and_locale_gives_the_same_run(void **state)
{
    static const char *const files[] = {
        "0.100000000,1234567,,cache-misses,9,100.00,,\n0.250000000,3,,cache-misses,9,100.00,,\n",
        "0.100000000;1234567;;cache-misses:u;9;100,00;;\n0.250000000;3;;cache-misses:u;9;100,00;;"
        "\n",
        "0.1,\"1,234,567\",,r17,\"9,000\",100.00%\n0.25,3,,r17,9,100\nTotal,\"1,234,570\",,,,\n",
        "25.12.2024 run\ntime;count;unit;event\n0,1;1.234.000;;r17;9;100\n0,25;570;;r17;9;100\n",
        "1.0E-01\t1.234567E+06\t\tr17\t9E+00\t1.0000E+02\n2.5E-01\t3E+00\t\tr17\t9\t1E+02\n",
        "0.1;1\u00a0234\u00a0567;;r17;9;100\n0.25;3;;r17;9;100\n",
        "A "
        "title\n\n\"0,1\";\"1234567\";\"\";\"r17\";\"9\";\"100\"\n;;;;;\n\"0,25\";\"3\";\"\";"
        "\"r17\";\"9\";\"100\"\n",
        "0.100000000,S0,2,1234560,,r17,9,100,00,,\n0.100000000,S1,2,7,,r17,9,100,00,,\n0.100000000,"
        ",,,,0,5,insn\n"
        "0.250000000,S0,2,<not counted>,,r17,0,100,00,,\n0.250000000,S1,2,3,,r17,9,100,00,,\n",
        "# time counts unit events\n 0.100000000  1,234,567  cache-misses  # 1.2 M/sec\n "
        "0.250000000 3 cache-misses\n"
        "\n Performance counter stats for 'x':\n\n 1,234,570 cache-misses\n",
        " 0.100000000 CPU0 1.234.567 cache-misses\n 0.100000000 CPU0 99,50 msec task-clock\n"
        " 0.250000000 CPU0 3 cache-misses\n 0.250000000 CPU0 <not counted> msec task-clock\n",
        " 0.100000000 1\xe2\x80\xaf"
        "234\xe2\x80\xaf"
        "567 cache-misses\n 0.250000000 3 cache-misses\n",
        "{\"interval\" : 0.1, \"counter-value\" : \"1234567,000000\", \"event\" : \"r17\", "
        "\"pcnt-running\" : 100,00}\n"
        "{\"interval\" : 0.25, \"counter-value\" : \"3,000000\", \"event\" : \"r17\", "
        "\"pcnt-running\" : 100,00}\n"
        "{\"counter-value\" : \"1234570,000000\", \"event\" : \"r17\"}\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text_file("perf.out", files[i]);
        json_t *result = expect_json(0, PREDICT "perf.out # form %zu", i);

        assert_int_equal(json_u64_at(result, "isolated_ns"), 250000000);
        assert_int_equal(json_u64_at(result, "read_events"), 1234570);
        assert_string_equal(json_string_at(result, "evidence"), "measured");
    }
}

static void what_the_installed_perf_writes_is_read(void **state)
{
    static const char *const forms[] = {"", "-x,", "'-x;'", "-j"};

    (void)state;
    if (run_command("perf stat -e page-faults true").status != 0)
        test_skip("this user is denied perf events");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *summary =
            expect_status(0,
                          "LC_ALL=C perf stat %s -I 10 --summary -o perf.out -e "
                          "page-faults,task-clock -- xz -c /bin/sh >/dev/null &&\n"
                          "grep page-faults perf.out | tail -n 1 | grep -oE '[0-9]+' | head -n 1",
                          forms[i])
                .out;
        uint64_t total = strtoull(summary, NULL, 10);

        assert_int_equal(json_u64_at(expect_json(0, PREDICT "perf.out"), "read_events"), total);
    }
}

static void sizes_become_events_and_writes_are_kept_apart(void **state)
{
    (void)state;
    write_text_file("imc.csv", "1.000000000,1.50,MiB,uncore_imc/cas_count_read/,9,100.00,,\n"
                               "1.000000000,0.25,MiB,uncore_imc/cas_count_write/,9,100.00,,\n");
    expect_error(
        2,
        "several events could be the reads; choose with --event from uncore_imc/cas_count_read/,",
        PREDICT "imc.csv");
    json_t *result = expect_json(0, PREDICT "imc.csv --write-event uncore_imc/cas_count_write/");

    assert_int_equal(json_u64_at(result, "read_events"), 24576);
    assert_int_equal(json_u64_at(result, "write_events"), 4096);
}

static void a_multiplexed_count_is_flagged(void **state)
{
    (void)state;
    write_text_file("shared.csv", "0.100000000,500,,r17,9,49.98,,\n");
    expect_error(0, "scaled estimates", PREDICT "shared.csv");
    write_text_file("shared.txt", " 0.100000000 500 r17 # 5 K/sec (49.98%)\n");
    expect_error(0, "scaled estimates", PREDICT "shared.txt");
}

static void a_count_that_may_be_missing_is_never_taken_for_zero(void **state)
{
    static const char *const cases[][2] = {
        {"0.100000000,5,,r17,9,50.00,,\n0.200000000,<not counted>,,r17,0,0.00,,\n",
         "bad:2: r17 got no time"},
        {"0.100000000,<not supported>,,r17,0,100.00,,\n", "no event was counted"},
        {"0.100000000,5,,r17,9,100.00,,\n0.200000000,71", "bad:2: the file is truncated"},
        {"0.100000000,5,,r17,9,100.00,,\n0.100000000,5,,cs,9,100.00,,\n0.200000000,5,,cs,9,100.00,,"
         "\n",
         "does not have the rows of r17"},
        {"0.200000000,5,,r17,9,100.00,,\n0.100000000,5,,r17,9,100.00,,\n",
         "bad:2: time goes backwards"},
        {"0.100000000,5,,r17,9,100.00,,\nhello 0.200000000,5,,r17,9,100.00,,\n",
         "bad:2: this is not a row"},
        {"0.100000000,5x,,r17,9,100.00,,\n0.200000000,5,,r17,9,100.00,,\n",
         "bad:1: the count of r17 is '5x'"},
        {"0.1,5,,r17,9,100\n#REF!,9,,r17,9,100\n", "bad:2: this is not a row"},
        {"n/a,5,,r17,9,100\n0.2,9,,r17,9,100\n", "bad:1: this is not a row"},
        {"0.1,1.23E+09,,r17,9,100\n", "bad:1: the count of r17 is '1.23E+09', which has lost"},
        {"0.1;5.000;;r17;9;100\n", "bad:1: '5.000' is ambiguous"},
        {"0.1;1,234;MiB;r17;9;100\n", "bad:1: the count of r17 is '1,234', which is ambiguous"},
        {"0.100164321;5;;r17;9;100\n1.000.164.321;5;;r17;9;100\n", "bad:2: this is not a row"},
        {" 0.100000000 5 r17\n Performance counter stats for 'x':\n 5 r17\n 0.100000000 9 r17\n",
         "bad:4: rows follow the summary"},
        {"1234,,page-faults,999,100.00,,\n", "in no format that rtfit reads"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text_file("bad", cases[i][0]);
        expect_error(2, cases[i][1], PREDICT "bad");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_real_file_gives_its_totals),
        cmocka_unit_test(every_form_and_locale_gives_the_same_run),
        cmocka_unit_test(what_the_installed_perf_writes_is_read),
        cmocka_unit_test(sizes_become_events_and_writes_are_kept_apart),
        cmocka_unit_test(a_multiplexed_count_is_flagged),
        cmocka_unit_test(a_count_that_may_be_missing_is_never_taken_for_zero),
    };

    return RUN_TESTS(tests);
}
