/* The machine's clock counts instructions, so these times repeat exactly on any host. */
#include "arm/guest.h"

static void assert_holds_within(const char *prediction, uint64_t percent)
{
    json_t *result = guest_json(0, "accuracy/verify");
    json_t *row = json_at(result, prediction);
    uint64_t measured_ns = json_u64_at(row, "measured.longest_ns");

    assert_true(measured_ns > json_u64_at(result, "isolated_ns") * 3 / 2);
    assert_in_range(json_u64_at(row, "bound_ns"), measured_ns, measured_ns * (100 + percent) / 100);
    assert_true(measured_ns <= json_u64_at(row, "envelope_ns"));
}

static void under_a_tight_budget_the_bound_holds_within_4_percent(void **state)
{
    (void)state;
    assert_holds_within("predictions.0", 4);
}

/* There it matters where in a sample the events fell, and a sample is a tenth of the period. */
static void near_the_programs_own_rate_it_holds_within_a_tenth(void **state)
{
    (void)state;
    assert_holds_within("predictions.1", 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_a_tight_budget_the_bound_holds_within_4_percent),
        cmocka_unit_test(near_the_programs_own_rate_it_holds_within_a_tenth),
    };

    return RUN_TESTS(tests);
}
