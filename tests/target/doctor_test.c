#include "support/test.h"

#include <string.h>

#include "privilege.h"

static json_t *check(json_t *result, const char *id)
{
    json_t *checks = json_at(result, "checks");

    for (size_t i = 0; i < json_array_size(checks); i++) {
        if (strcmp(json_string_at(json_array_get(checks, i), "id"), id) == 0)
            return json_array_get(checks, i);
    }
    test_fail("there is no check named %s", id);
}

static void it_finds_what_works(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *result = expect_json(0, "rtfit doctor --json");

    assert_true(json_is_true(json_at(check(result, "regulator"), "ok")));
    assert_true(json_is_true(json_at(check(result, "cache_model"), "ok")));
    assert_true(json_is_true(json_at(check(result, "hooks"), "ok")));
    assert_contains(json_string_at(check(result, "enforcers"), "detail"), "regulator, ");
}

static void it_gives_the_remedy_for_what_is_lacking(void **state)
{
    (void)state;
    test_share_build();
    json_t *result = expect_json(0, "PATH=/nowhere " UNPRIVILEGED " doctor --json");

    assert_contains(json_string_at(check(result, "perf_events"), "remedy"), "perf_event_paranoid");
    assert_contains(json_string_at(check(result, "sched_fifo"), "remedy"), "CAP_SYS_NICE");
    assert_contains(json_string_at(check(result, "regulator"), "detail"), "approximate");
    assert_contains(json_string_at(check(result, "enforcers"), "remedy"), "CAP_SYS_NICE");
    assert_contains(json_string_at(check(result, "cache_model"), "remedy"), "install qemu-user");
    assert_contains(expect_status(0, "cp shared/rtfit alone && ./alone doctor").out,
                    "copy the lib folder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_works),
        cmocka_unit_test(it_gives_the_remedy_for_what_is_lacking),
    };

    return RUN_TESTS(tests);
}
