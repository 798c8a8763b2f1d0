/* The limits of docs/files.md. What is beyond them is refused in little memory. */
#include "support/test.h"

#include <stdio.h>

#include "base/array.h"

#ifdef __SANITIZE_ADDRESS__
#define CAPPED_AT(mib) \
    "export ASAN_OPTIONS=hard_rss_limit_mb=" #mib ":max_allocation_size_mb=" #mib "; "
#else
#define CAPPED_AT(mib) "ulimit -v $((" #mib " * 1024)); "
#endif
/* The CPU time only ends what would never end. */
#define CAPPED CAPPED_AT(256) "ulimit -t 60; "

#define PERF_ROW "0.100000000,5,,r17,9,100.00,,"
#define SYSTEM "printf 'board: {saturation: 97%%, cpu: {fills_dram_at: 1GiB/s}}\\ntasks:\\n'"

static void assert_all_refused(const char *before, const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_error(2, cases[i][1], CAPPED "%s%s", before, cases[i][0]);
}

static void what_has_no_end_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"rtfit predict /dev/zero", "it is not a text file"},
        {"rtfit footprint /dev/urandom", "/dev/urandom"},
        {"yes | rtfit predict /dev/stdin", "in no format that rtfit reads"},
        {"rtfit report /dev/zero", "it is not a text file"},
        {"rtfit plan /dev/zero", "larger than the limit of 1 MiB"},
        {"yes 'a: b' | rtfit apply --dry-run /dev/stdin", "larger than the limit of 1 MiB"},
        {"rtfit predict row --board /dev/zero", "larger than the limit of 1 MiB"},
        {"rtfit footprint log --allocator /dev/zero", "larger than the limit of 1 MiB"},
        {"rtfit gpu list /dev/zero", "a pipe or a device"},
        {"cp row big; truncate -s 2049M big; rtfit predict big", "larger than the limit of 2 GiB"},
    };

    (void)state;
    write_text_file("row", PERF_ROW "\n");
    write_text_file("log", "Action,Pointer,Size\nallocate,0xa0,1\n");
    assert_all_refused("", cases, COUNT_OF(cases));
}

static void text_beyond_a_limit_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"head -c 900000 /dev/zero | tr '\\0' '[' >f; rtfit plan f", "nested 16 deep at most"},
        {"seq -f 'k%g: 1' 50000 >f; rtfit plan f", "1024 keys at most"},
        {"printf 'a: &a [x, x]\\nb: [*a, *a]\\n' >f; rtfit plan f", "aliases are not supported"},
        {"(" SYSTEM "; seq -f '- {name: t%g, recordings: [row], cpu: 0, every: 1s}' 1025) >f; "
         "rtfit plan f",
         "1024"},
        {"echo 'based_on: f' >f; rtfit predict row --board f", "over 8 deep"},
        {"(echo accelerators:; seq -f '  a%g: {}' 33) >f; rtfit predict row --board f", "32"},
        {"(echo 'format: 1\nclasses:'; seq -f '- {up_to: %gB, pool: 2MiB, granularity: 1B}' 257) "
         ">f; rtfit footprint log --allocator f",
         "256"},
        {"seq -f '0.100000000,5,,r%g,9,100.00,,' 257 >f; rtfit predict f", "more than 256 events"},
        {"(cat row; head -c 9000000 /dev/zero | tr '\\0' '{') >f; rtfit predict f",
         "f:2: a line can have 65536 bytes at most"},
        {"(printf '\\200\\2}'; head -c 9999 /dev/zero | tr '\\0' '(') >f; rtfit footprint f",
         "1000"},
        {"printf '\\200\\2}r\\377\\377\\377\\177.' >f; rtfit footprint f", "damaged"},
    };

    (void)state;
    assert_all_refused("", cases, COUNT_OF(cases));
}

#define EDIT(sql) "sqlite3 b \"" sql "\" && rtfit predict b"
#define COUNTING_TO(most) \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " most ") "

static void make_recording(void)
{
    expect_status(0, "test -e a || cp $SOURCE/tests/fixtures/format-1/traffic.rtfit a");
}

static void a_crafted_recording_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {EDIT("DROP TABLE runs; CREATE VIEW runs AS " COUNTING_TO(
             "1e18") "SELECT i id, 1 wall_ns, 1 cpu_ns, 1 preempted_ns, 1 reads, 1 writes, 0 flags "
                     "FROM n"),
         "b is truncated or damaged"},
        {EDIT("DROP TABLE properties; CREATE VIRTUAL TABLE properties USING fts5(key, value)"),
         "no such module"},
        {EDIT("DROP TABLE properties; CREATE TABLE properties (key, value AS (zeroblob(1e9)))"),
         "a table 'properties' whose rows are computed"},
        {EDIT("CREATE TABLE pragma_table_xinfo (hidden)"), "whose rows are computed"},
        {EDIT("INSERT INTO properties VALUES ('a', zeroblob(17e6))"), "the limit of 16 MiB"},
        {EDIT(COUNTING_TO("1e4") "INSERT INTO properties SELECT i, i FROM n"), "10000 properties"},
        {EDIT(COUNTING_TO("1e6") "INSERT INTO runs (flags, samples) SELECT 0, 0 FROM n"),
         "1,000,000 runs"},
        {EDIT(COUNTING_TO("25e3") "INSERT INTO sample_blocks SELECT 3, 8192 * i, 8192, '' FROM n"),
         "the limit of 200,000,000 samples"},
        {EDIT("UPDATE sample_blocks SET samples = -1"), "a block of samples is unreadable"},
        {EDIT("UPDATE sample_blocks SET data = readfile('bomb')"), "a block of samples is unread"},
        {EDIT("UPDATE runs SET writes = 123456789"), "do not add up"},
        {"cat b | rtfit predict /dev/stdin", "a recording in a pipe"},
        {"printf 'other\\331\\325\\5\\371 \\241c\\327' >b-journal; rtfit predict b",
         "b-journal is not a journal that rtfit wrote"},
        {"mkfifo b-journal; rtfit predict b", "b-journal is not a journal that rtfit wrote"},
    };
    /* A zstd frame of 8192 blocks, each of which is 128 KiB of one byte. */
    FILE *bomb = fopen("bomb", "we");

    (void)state;
    assert_non_null(bomb);
    fwrite("\x28\xb5\x2f\xfd\x00\x38", 1, 6, bomb);
    for (int left = 8191; left >= 0; left--)
        fwrite(left ? "\x02\x00\x10\x00" : "\x03\x00\x10\x00", 1, 4, bomb);
    fclose(bomb);
    make_recording();
    assert_all_refused("rm -f b b-journal; cat a >b; ", cases, COUNT_OF(cases));
}

/* An interior page of a table's tree, as SQLite's file format has it, with one child many times. */
static void write_fan(FILE *file, long page, long child)
{
    enum {
        PAGE_BYTES = 4096,
        CELLS = 500,
        CELL_BYTES = 5,
        CONTENT = PAGE_BYTES - CELLS * CELL_BYTES,
    };
    unsigned char bytes[PAGE_BYTES] = {
        5, 0, 0, CELLS >> 8, CELLS & 0xff, CONTENT >> 8, CONTENT & 0xff};

    bytes[11] = (unsigned char)child;
    for (int i = 0; i < CELLS; i++) {
        int cell = CONTENT + i * CELL_BYTES;

        bytes[12 + 2 * i] = (unsigned char)(cell >> 8);
        bytes[13 + 2 * i] = (unsigned char)cell;
        bytes[cell + 3] = (unsigned char)child;
    }
    fseek(file, (page - 1) * PAGE_BYTES, SEEK_SET);
    fwrite(bytes, 1, sizeof(bytes), file);
}

static void a_table_that_has_rows_without_end_is_refused(void **state)
{
    (void)state;
    /* Pages 2 to 6 become the fans of sample_blocks, and page 7 their one leaf. */
    expect_status(0,
                  "rm -f b b-journal; sqlite3 b 'PRAGMA page_size = 4096;"
                  "PRAGMA application_id = 0x52544654; PRAGMA user_version = 1;"
                  "CREATE TABLE sample_blocks (samples); CREATE TABLE p3 (x); CREATE TABLE p4 (x);"
                  "CREATE TABLE p5 (x); CREATE TABLE p6 (x); CREATE TABLE leaf (x);"
                  "INSERT INTO leaf VALUES (0)'");
    FILE *file = fopen("b", "r+e");

    assert_non_null(file);
    for (long page = 2; page < 7; page++)
        write_fan(file, page, page + 1);
    fclose(file);
    expect_error(2, "more rows than it has room for", CAPPED "rtfit predict b");
}

static void a_users_own_views_and_triggers_change_nothing(void **state)
{
    (void)state;
    make_recording();
    expect_status(0, "cat a >b; rtfit predict --json b >before; sqlite3 b 'CREATE VIEW mine AS "
                     "WITH n AS (SELECT id FROM runs) SELECT id FROM n; CREATE TABLE notes (text); "
                     "CREATE TRIGGER t AFTER UPDATE "
                     "ON runs BEGIN DELETE FROM runs; END' && rtfit predict --json b | cmp before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_has_no_end_is_refused),
        cmocka_unit_test(text_beyond_a_limit_is_refused),
        cmocka_unit_test(a_crafted_recording_is_refused),
        cmocka_unit_test(a_table_that_has_rows_without_end_is_refused),
        cmocka_unit_test(a_users_own_views_and_triggers_change_nothing),
    };

    return RUN_TESTS(tests);
}
