#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "report/json.h"

#define MAX_OUTPUT_BYTES ((size_t)1 << 30)

static char scratch[] = "/tmp/rtfit-test-XXXXXX";
static struct file_contents last_out;
static struct file_contents last_err;
static char *last_command;
static json_t *last_json;

int test_enter_scratch(void **state)
{
    char path[16384];

    (void)state;
    /* Open to all, for the tests that run as another user. */
    if (!mkdtemp(scratch) || chmod(scratch, 0777) != 0 || chdir(scratch) != 0)
        return -1;
    snprintf(path, sizeof(path), "%s:%s", BUILD_DIR, getenv("PATH"));
    setenv("PATH", path, 1);
    setenv("PROGRAMS", BUILD_DIR "/programs", 1);
    setenv("SOURCE", SOURCE_DIR, 1);
    setenv("DATA", DATA_DIR, 1);
    /* The sanitizers' usual status, 1, would pass for a violated requirement. */
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1", 0);
    return 0;
}

int test_leave_scratch(void **state)
{
    char command[sizeof(scratch) + 16];

    (void)state;
    snprintf(command, sizeof(command), "rm -rf %s", scratch);
    return chdir("/") == 0 && system(command) == 0 ? 0 : -1;
}

void test_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fail();
    abort();
}

void test_skip(const char *format, ...)
{
    va_list arguments;

    fputs("Skipped: ", stdout);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    skip();
    abort();
}

void test_needs_data(void)
{
    if (access(DATA_DIR, R_OK) != 0)
        test_skip("the real inputs are not at %s", DATA_DIR);
}

static const char *take_output(const char *name, struct file_contents *contents)
{
    char path[sizeof(scratch) + 16];
    struct rtfit_error error;

    snprintf(path, sizeof(path), "%s/%s", scratch, name);
    free(contents->bytes);
    assert_ok(file_read(path, MAX_OUTPUT_BYTES, contents, &error), error);
    unlink(path);
    return contents->bytes;
}

static struct outcome run_formatted(const char *format, va_list arguments)
{
    char *redirected;

    free(last_command);
    if (vasprintf(&last_command, format, arguments) < 0 ||
        asprintf(&redirected, "exec </dev/null >%s/.out 2>%s/.err\n%s", scratch, scratch,
                 last_command) < 0)
        abort();
    int status = system(redirected);

    free(redirected);
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = take_output(".out", &last_out),
        .err = take_output(".err", &last_err),
    };
}

static struct outcome require_status(int status, struct outcome outcome)
{
    if (outcome.status != status)
        test_fail("%s\nexited with %d, not %d\n%.4000s%.8000s", last_command, outcome.status,
                  status, outcome.out, outcome.err);
    return outcome;
}

struct outcome run_command(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct outcome outcome = run_formatted(format, arguments);

    va_end(arguments);
    return outcome;
}

struct outcome expect_status(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct outcome outcome = run_formatted(format, arguments);

    va_end(arguments);
    return require_status(status, outcome);
}

void expect_error(int status, const char *message, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct outcome outcome = run_formatted(format, arguments);

    va_end(arguments);
    assert_contains(require_status(status, outcome).err, message);
}

json_t *expect_json(int status, const char *format, ...)
{
    json_error_t error;
    va_list arguments;

    va_start(arguments, format);
    struct outcome outcome = run_formatted(format, arguments);

    va_end(arguments);
    json_decref(last_json);
    last_json = NULL;
    last_json = json_loads(require_status(status, outcome).out, 0, &error);
    if (!last_json)
        test_fail("%s\ndid not print JSON (%s):\n%.4000s", last_command, error.text, outcome.out);
    return last_json;
}

json_t *json_at(json_t *root, const char *path)
{
    json_t *value = json_find(root, path);

    if (!value)
        test_fail("the JSON has nothing at %s", path);
    return value;
}

uint64_t json_u64_at(json_t *root, const char *path)
{
    json_t *value = json_at(root, path);

    if (!json_is_integer(value))
        test_fail("the JSON has no integer at %s", path);
    return (uint64_t)json_integer_value(value);
}

const char *json_string_at(json_t *root, const char *path)
{
    json_t *value = json_at(root, path);

    if (!json_is_string(value))
        test_fail("the JSON has no string at %s", path);
    return json_string_value(value);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        test_fail("'%s' is not in:\n%.8000s", part, text);
}

void write_text_file(const char *path, const char *text)
{
    struct rtfit_error error;

    assert_ok(file_replace(path, text, strlen(text), &error), error);
}
