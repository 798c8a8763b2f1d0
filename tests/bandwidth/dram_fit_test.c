/* Sweeps of made-up boards whose answers are known. */
#include "bandwidth/dram_fit.h"

#include <math.h>

#include "base/random.h"
#include "support/test.h"

#define MB UINT64_C(1000000)
#define LEVELS 20
#define IDLE_PS 100000

/* DRAM is full at 2,000 MB/s of reads or 1,000 MB/s of writes, less what its refresh takes. */
struct made_up_board {
    double base;
    /* The share of DRAM that the CPUs ask for at the last level. */
    double reach;
    /* What a full DRAM adds to the latency, in proportion to its share. */
    double added_ps;
    bool has_busy_cycles;
};

static struct load_sweep sweep;
static struct dram_fit fit;
static struct rtfit_error error;

static struct load_point point_at(const struct made_up_board *board, double reads, double writes,
                                  double asked)
{
    double share = fmin(asked, 1 - board->base);
    double rate = share / (reads / 2000e6 + writes / 1000e6);

    return (struct load_point){
        {(uint64_t)llround(rate * reads), (uint64_t)llround(rate * writes)},
        asked > 0 ? (uint64_t)(1e6 * share / asked) : WHOLE_PPM,
        (uint64_t)llround(IDLE_PS + board->added_ps * share),
        board->has_busy_cycles ? (uint64_t)llround(1e6 * (share + board->base)) : NOT_RECORDED,
    };
}

static void make_sweep(struct made_up_board board)
{
    static const double mixes[MAX_CURVES][CHANNELS] = {{1, 0}, {1, 1}, {0, 1}};

    sweep = (struct load_sweep){point_at(&board, 1, 0, 0), .curve_count = MAX_CURVES};
    for (size_t i = 0; i < MAX_CURVES; i++) {
        for (int level = 1; level <= LEVELS; level++)
            sweep.curves[i].points[sweep.curves[i].count++] =
                point_at(&board, mixes[i][READS], mixes[i][WRITES], board.reach * level / LEVELS);
    }
}

static void assert_near(uint64_t found, uint64_t expected, uint64_t tolerance)
{
    assert_in_range(found, excess_u64(expected, tolerance), expected + tolerance);
}

static void busy_cycles_give_both_rates_and_the_base(void **state)
{
    (void)state;
    make_sweep((struct made_up_board){0.04, 1.2, 50000, true});
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    assert_int_equal(fit.calibration.method, CALIBRATION_BUSY_CYCLES);
    assert_near(fit.model.fills_bytes_per_s[READS], 2000 * MB, MB / 100);
    assert_near(fit.model.fills_bytes_per_s[WRITES], 1000 * MB, MB / 100);
    assert_near(fit.model.base_ppm, 40000, 2);
    assert_near(fit.calibration.fit_error_ppm, 0, 2);
    /* The levels are 6% apart, and the 16th leaves DRAM no rest. */
    assert_true(fit.calibration.saturated);
    assert_near(fit.saturation_ppm, 940000, 2);
    assert_in_range(fit.contention_latency_ns, 45, 48);
}

static void noise_in_busy_cycles_shows_as_the_fit_error(void **state)
{
    uint64_t seed = 1;

    (void)state;
    make_sweep((struct made_up_board){0.04, 0.8, 0, true});
    for (size_t i = 0; i < MAX_CURVES * LEVELS; i++)
        sweep.curves[i / LEVELS].points[i % LEVELS].busy_ppm += random_between(&seed, 0, 20000);
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    assert_near(fit.model.fills_bytes_per_s[READS], 2000 * MB, 40 * MB);
    assert_near(fit.model.fills_bytes_per_s[WRITES], 1000 * MB, 20 * MB);
    assert_in_range(fit.calibration.fit_error_ppm, 8000, 14000);
}

static void without_busy_cycles_the_plateau_is_a_full_dram(void **state)
{
    (void)state;
    make_sweep((struct made_up_board){0, 2, 50000});
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    assert_int_equal(fit.calibration.method, CALIBRATION_KNEE);
    assert_near(fit.model.fills_bytes_per_s[READS], 2000 * MB, 5);
    assert_near(fit.model.fills_bytes_per_s[WRITES], 1000 * MB, 5);
    assert_near(fit.calibration.fit_error_ppm, 0, 2);
    assert_true(fit.calibration.saturated);
    assert_int_equal(fit.calibration.highest_bytes_per_s, 2000 * MB);
    assert_int_equal(fit.contention_latency_ns, 50);
}

static void latency_that_doubles_first_sets_the_saturation_point(void **state)
{
    (void)state;
    /* It doubles at a share of 2/3, between the levels 0.6 and 0.7. */
    make_sweep((struct made_up_board){0, 2, 150000});
    for (size_t i = 0; i < MAX_CURVES; i++)
        sweep.curves[i].points[LEVELS - 1].latency_ps = NOT_RECORDED;
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    assert_near(fit.saturation_ppm, 600000, 2);
    assert_int_equal(fit.contention_latency_ns, 90);
}

static void a_mix_that_saturates_early_makes_writes_dearer(void **state)
{
    (void)state;
    make_sweep((struct made_up_board){0, 2});
    for (size_t i = 0; i < LEVELS; i++) {
        uint64_t *rates = sweep.curves[1].points[i].bytes_per_s;

        rates[READS] = rates[WRITES] = min_u64(rates[READS], 400 * MB);
    }
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    /* 400 / 2,000 + 400 / 500 is all of DRAM. Pure writes come to twice that, which is safe. */
    assert_near(fit.model.fills_bytes_per_s[WRITES], 500 * MB, 5);
    assert_near(fit.calibration.fit_error_ppm, 0, 2);
}

static void a_plateau_that_sags_shows_as_the_fit_error(void **state)
{
    (void)state;
    make_sweep((struct made_up_board){0, 2});
    sweep.curves[0].points[LEVELS - 1].bytes_per_s[READS] = 1700 * MB;
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    assert_near(fit.calibration.fit_error_ppm, 150000, 2);
}

static void cpus_that_cannot_saturate_are_limited_to_what_was_tested(void **state)
{
    (void)state;
    for (int has_busy_cycles = 0; has_busy_cycles < 2; has_busy_cycles++) {
        make_sweep((struct made_up_board){0, 0.5, 50000, has_busy_cycles});
        /* One bad point is no knee. */
        sweep.curves[0].points[3].kept_up_ppm = 500000;
        assert_ok(dram_fit_make(&sweep, &fit, &error), error);
        assert_false(fit.calibration.saturated);
        assert_int_equal(fit.knees[0], LEVELS);
        assert_near(scale_u64(fit.model.fills_bytes_per_s[READS], fit.saturation_ppm, WHOLE_PPM),
                    1000 * MB, MB / 100);
        assert_near(scale_u64(fit.model.fills_bytes_per_s[WRITES], fit.saturation_ppm, WHOLE_PPM),
                    500 * MB, MB / 100);
    }
}

static void one_cpu_measures_no_contention(void **state)
{
    (void)state;
    make_sweep((struct made_up_board){0, 0.5});
    for (size_t i = 0; i < MAX_CURVES * LEVELS; i++)
        sweep.curves[i / LEVELS].points[i % LEVELS].latency_ps = NOT_RECORDED;
    assert_ok(dram_fit_make(&sweep, &fit, &error), error);
    assert_int_equal(fit.contention_latency_ns, NOT_RECORDED);
}

static void a_sweep_that_shows_nothing_is_refused(void **state)
{
    (void)state;
    make_sweep((struct made_up_board){0, 0.5, 0, true});
    for (size_t i = 0; i < LEVELS; i++) {
        sweep.curves[1].points[i].busy_ppm = sweep.curves[1].points[i].bytes_per_s[READS] / 2000;
        sweep.curves[2].points[i].busy_ppm = 0;
    }
    assert_false(dram_fit_make(&sweep, &fit, &error));
    assert_contains(error.message, "do not rise with both reads and writes");
    make_sweep((struct made_up_board){0, 0});
    assert_false(dram_fit_make(&sweep, &fit, &error));
    assert_contains(error.message, "too little traffic");
}

static void an_accelerator_is_charged_for_what_it_takes(void **state)
{
    struct dram_model cpu = {{2000 * MB, 1000 * MB}};
    uint64_t fills;

    (void)state;
    assert_ok(fill_rate_from_busy(300 * MB, 640000, 40000, &fills, &error), error);
    assert_int_equal(fills, 500 * MB);
    assert_false(fill_rate_from_busy(300 * MB, 40100, 40000, &fills, &error));
    assert_int_equal(fill_rate_beside(300 * MB, 800 * MB, &cpu), 500 * MB);
    /* Where the CPUs lost little, its bytes cost what their dearest do. */
    assert_int_equal(fill_rate_beside(300 * MB, 1990 * MB, &cpu), 1000 * MB);
    assert_int_equal(fill_rate_beside(9000 * MB, 2100 * MB, &cpu), 9000 * MB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(busy_cycles_give_both_rates_and_the_base),
        cmocka_unit_test(noise_in_busy_cycles_shows_as_the_fit_error),
        cmocka_unit_test(without_busy_cycles_the_plateau_is_a_full_dram),
        cmocka_unit_test(latency_that_doubles_first_sets_the_saturation_point),
        cmocka_unit_test(a_mix_that_saturates_early_makes_writes_dearer),
        cmocka_unit_test(a_plateau_that_sags_shows_as_the_fit_error),
        cmocka_unit_test(cpus_that_cannot_saturate_are_limited_to_what_was_tested),
        cmocka_unit_test(one_cpu_measures_no_contention),
        cmocka_unit_test(a_sweep_that_shows_nothing_is_refused),
        cmocka_unit_test(an_accelerator_is_charged_for_what_it_takes),
    };

    return RUN_TESTS(tests);
}
