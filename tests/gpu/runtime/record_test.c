/* record --event gpu. For each 8 threads vector_add reads two sectors and writes one. */
#include "commands.h"

#include <sqlite3.h>

#define RECORD "rtfit record --event gpu --warmup 0 "

static int64_t query(const char *path, const char *sql)
{
    sqlite3 *db;
    sqlite3_stmt *statement;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    int64_t value = sqlite3_column_int64(statement, 0);

    sqlite3_finalize(statement);
    sqlite3_close(db);
    return value;
}

static void launches_have_their_own_times_and_the_counted_traffic(void **state)
{
    json_t *made = expect_json(0, RECORD "--json -n 2 -o a.rtfit --" FINDER "800 graph 80");

    (void)state;
    assert_string_equal(json_string_at(made, "evidence"), "proxy");
    assert_int_equal(json_u64_at(made, "runs.1.read_events"), (800 + 192 + 576 + 80) / 4);
    assert_int_equal(json_u64_at(made, "runs.1.write_events"), (800 + 192 + 576 + 80) / 8);
    assert_int_equal(query("a.rtfit",
                           "SELECT count(*) FROM gpu_launches JOIN runs ON run = id WHERE 0 < "
                           "start_ns AND start_ns < end_ns AND end_ns <= wall_ns"),
                     2 * 4);
    assert_int_equal(query("a.rtfit", "SELECT read_bytes FROM gpu_launches WHERE run = 2 AND "
                                      "sequence = 2 AND kernel = '(graph)'"),
                     8 * 576);
    assert_int_equal(query("a.rtfit", "SELECT sum(written_bytes) FROM gpu_buffers JOIN sites ON "
                                      "site = id WHERE stack LIKE '%make_buffers%'"),
                     4 * (800 + 192 + 576 + 80));
    /* The runtime's own counters and modules are no allocations of the program's. */
    assert_int_equal(
        query("a.rtfit",
              "SELECT count(*) FROM allocations WHERE run = 1 AND action = 1 AND kind = 1"),
        2);
}

static void predict_works_on_gpu_traffic(void **state)
{
    (void)state;
    expect_status(0, RECORD "-n 1 -o b.rtfit --" FINDER "8000");
    /* 2,000 sectors at one a period need 1,999 whole periods. */
    assert_true(json_u64_at(expect_json(0, "rtfit predict --json b.rtfit --budget 1ev"),
                            "predictions.0.bound_ns") >= 1999000000);
    expect_error(0, "not DRAM transactions", "rtfit predict b.rtfit --budget 1ev");
}

static void a_launch_that_was_not_counted_predicts_nothing(void **state)
{
    (void)state;
    expect_error(0, "a launch of vector_add is missing from the traffic: the driver rejected",
                 "STANDIN_CUDA_REJECT_LOAD=2 " RECORD "-n 1 -o c.rtfit --" FINDER "80");
    assert_int_equal(
        query("c.rtfit",
              "SELECT count(*) FROM gpu_launches WHERE read_sectors IS NULL AND end_ns > 0"),
        1);
    expect_error(2, "a prediction would be too low", "rtfit predict c.rtfit --budget 1ev");
}

static void nor_does_one_that_the_runs_disagree_on(void **state)
{
    (void)state;
    expect_error(0, "the run that was counted did not make it",
                 RECORD "-n 1 -o d.rtfit -- sh -c 'echo 8 >> steps;" FINDER "$(cat steps)'");
    expect_status(2, "rtfit predict d.rtfit --budget 1ev");
    expect_error(0, "left by _exit", RECORD "-n 1 -o e.rtfit --" FINDER "8 _exit");
    expect_status(2, "rtfit predict e.rtfit --budget 1ev");
}

static void accesses_that_are_not_counted_are_named(void **state)
{
    (void)state;
    expect_status(0, ON_HOPPER RECORD "-n 1 -o f.rtfit --" ODD_ACCESSES);
    struct outcome predicted = expect_status(0, "rtfit predict f.rtfit --budget 1ev");

    assert_contains(predicted.err, "nor accesses by UTMAPF");
    expect_status(0, RECORD "-n 1 -o f.rtfit --" FINDER "8 deep");
    expect_error(0, "launches may be missing", "rtfit predict f.rtfit --budget 1ev");
}

static void a_program_without_launches_is_an_error(void **state)
{
    (void)state;
    expect_error(2, "no call of CUDA's driver was seen", RECORD "-o g.rtfit -- true");
    expect_status(1, "test -e g.rtfit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_have_their_own_times_and_the_counted_traffic),
        cmocka_unit_test(predict_works_on_gpu_traffic),
        cmocka_unit_test(a_launch_that_was_not_counted_predicts_nothing),
        cmocka_unit_test(nor_does_one_that_the_runs_disagree_on),
        cmocka_unit_test(accesses_that_are_not_counted_are_named),
        cmocka_unit_test(a_program_without_launches_is_an_error),
    };

    return RUN_TESTS(tests);
}
