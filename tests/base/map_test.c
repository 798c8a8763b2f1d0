#include <stdlib.h>

#include "base/map.h"
#include "base/random.h"
#include "support/test.h"

#define KEYS 500

static void it_agrees_with_an_array_under_churn(void **state)
{
    size_t values[KEYS];
    struct rtfit_error error;
    struct map map = {0};
    uint64_t seed = 1;

    (void)state;
    for (size_t i = 0; i < KEYS; i++)
        values[i] = MAP_ABSENT;
    for (size_t step = 0; step < 50000; step++) {
        size_t i = random_between(&seed, 0, KEYS - 1);
        struct map_key key = {i % 7, i / 7};

        assert_int_equal(map_get(&map, key), values[i]);
        if (random_between(&seed, 0, 2) == 0) {
            assert_int_equal(map_take(&map, key), values[i]);
            values[i] = MAP_ABSENT;
        } else {
            values[i] = step;
            assert_ok(map_put(&map, key, step, &error), error);
        }
    }
    assert_in_range(map.capacity, map.count, 2 * KEYS + 24);
    free(map.entries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array_under_churn),
    };

    return RUN_TESTS(tests);
}
