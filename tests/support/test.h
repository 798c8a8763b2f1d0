/*
 * What every test includes: cmocka, a scratch folder, and running commands as a user would.
 *
 * Commands run in the scratch folder under sh, with this build's rtfit first on PATH and with
 * $PROGRAMS (what rtfit_test_program built), $SOURCE (the checkout) and $DATA (real inputs) set.
 */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/error.h"

/* Files that other tools wrote on real hardware. They are not ours to ship, so may be absent. */
#define DATA_DIR SOURCE_DIR "/../shared/data"

/* The body of main: runs an array of cmocka tests in a new scratch folder. */
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, test_enter_scratch, test_leave_scratch)

#define assert_ok(call, error)                \
    do {                                      \
        if (!(call))                          \
            test_fail("%s", (error).message); \
    } while (0)

/* Lives until the next command is run. */
struct outcome {
    /* The exit status, or 128 plus the signal. */
    int status;
    const char *out;
    const char *err;
};

int test_enter_scratch(void **state);
int test_leave_scratch(void **state);

_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1);
/* Skips the test and says why. */
_Noreturn void test_skip(const char *format, ...) PRINTF_LIKE(1);
/* Skips the test where DATA_DIR is absent. */
void test_needs_data(void);

struct outcome run_command(const char *format, ...) PRINTF_LIKE(1);
/* Fails the test, with the command's output, unless it exits with `status`. */
struct outcome expect_status(int status, const char *format, ...) PRINTF_LIKE(2);
/* The command must exit with `status` and have `message` in its stderr. */
void expect_error(int status, const char *message, const char *format, ...) PRINTF_LIKE(3);
/* The command must exit with `status` and print JSON, which lives until the next such call. */
json_t *expect_json(int status, const char *format, ...) PRINTF_LIKE(2);

/* The value at a path such as "predictions.0.bound_ns". The test fails where there is none. */
json_t *json_at(json_t *root, const char *path);
uint64_t json_u64_at(json_t *root, const char *path);
const char *json_string_at(json_t *root, const char *path);

void assert_contains(const char *text, const char *part);
void write_text_file(const char *path, const char *text);

#endif
