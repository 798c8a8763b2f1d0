#include "machine.h"

#define APEX0 0x40016480

static void set_up(const char *plan)
{
    make_machine();
    add_s32v234();
    write_plan(plan);
    remember_machine();
}

static void assert_refused(const char *message)
{
    expect_error(2, message, APPLY "plan.yaml");
    assert_nothing_applied();
}

static void each_field_lands_in_its_bits_and_the_others_are_kept(void **state)
{
    (void)state;
    set_up(APEX("s32v234"));
    json_t *result = expect_json(0, APPLY "plan.yaml --json");

    /* 40/4096 of 512 million transfers of 128 bytes, and 9/4096. */
    assert_int_equal(json_u64_at(result, "limits.0.in_force_bytes_per_s"), 640000000);
    assert_int_equal(json_u64_at(result, "limits.1.in_force_bytes_per_s"), 144000000);
    assert_string_equal(json_string_at(result, "limits.1.state"), "confirmed");
    assert_int_equal(register_at(APEX0 + 0x0c), 0x63);
    assert_int_equal(register_at(APEX0 + 0x18), 0x05000000);
    assert_int_equal(register_at(APEX0 + 0x1c), 2);
    assert_int_equal(register_at(APEX0 + 0x20), 0x00900000);
    assert_int_equal(register_at(APEX0 + 0x24), 0);
    assert_int_equal(register_at(APEX0 + 0x28), 16);
    assert_int_equal(register_at(APEX0 + 0x2c), 0x02800000);
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void a_regulator_that_was_turned_off_shows(void **state)
{
    (void)state;
    set_up(APEX("s32v234"));
    expect_status(0, APPLY "plan.yaml");
    set_register(APEX0 + 0x0c, 0x61);
    json_t *status = expect_json(1, APPLY "--status --json");

    assert_contains(json_string_at(status, "limits.0.remark"), "reads back as off");
    assert_string_equal(json_string_at(status, "limits.1.state"), "confirmed");
}

static void a_map_may_be_a_file_and_an_address_needs_none(void **state)
{
    (void)state;
    set_up(APEX("chip.yaml"));
    write_text_file("chip.yaml", "format: 1\nbase: 0x40010000\ndevices: {apex0: 0x100}\n");
    expect_status(0, APPLY "plan.yaml");
    assert_int_equal(register_at(0x4001012c), 0x02800000);
    expect_status(0, APPLY
                  "--restore && sed -i 's/map: chip.yaml/address: 0x40010200/' plan.yaml && " APPLY
                  "plan.yaml");
    assert_int_equal(register_at(0x4001022c), 0x02800000);
    expect_status(0, APPLY "--restore");
    write_plan(APEX("chip.yaml"));
    write_text_file("chip.yaml", "format: 1\nbase: 40010000\ndevices: {apex0: 0x100}\n");
    assert_refused("chip.yaml:2: base: '40010000' is not an address");
    write_text_file("chip.yaml", "format: 1\nbase: 0x40010000\ndevices: {apex0: 0x101}\n");
    assert_refused("no register can be at");
}

static void registers_that_are_not_ours_to_write_are_not_touched(void **state)
{
    (void)state;
    set_up(APEX("zynqmp"));
    assert_refused(
        "plan.yaml:8: zynqmp has no device 'apex0'; set qos.device in the board to one of afifm0,");
    expect_status(0, "sed -i s/apex0/gpu/ plan.yaml");
    assert_refused("only secure firmware may write");
    write_plan(APEX("s32v"));
    assert_refused("one of: s32v234 zynqmp");
    expect_status(0, "sed -i 's/map: s32v,//' plan.yaml");
    assert_refused("give 'chip' in the board");
    write_plan(APEX("s32v234") "- {name: apex0, qos: {map: s32v234, read: {rate: 1, burst: 1}, "
                               "write: {rate: 1, burst: 1}}}\n");
    assert_refused("detector and apex0 are behind one regulator");
    write_plan(APEX("s32v234"));
    expect_status(0, "sed -i 's/rate: 40/rate: 0/' plan.yaml");
    assert_refused("turns regulation off");

    write_plan(APEX("s32v234"));
    expect_status(0, "printf 'fsl,s32v2345\\0' >root/sys/firmware/devicetree/base/compatible");
    remember_machine();
    assert_refused("this machine is a fsl,s32v2345");
}

static void a_bus_error_is_an_error_like_any_other(void **state)
{
    (void)state;
    set_up(APEX("s32v234"));
    expect_status(0, "truncate -s 4096 root/dev/mem");
    remember_machine();
    assert_refused("a bus error came from the register at 0x4001648c");
    /* A dry run does not read them. */
    assert_contains(expect_status(0, APPLY "plan.yaml --dry-run").out,
                    "/dev/mem 0x400164ac 0xfff00000 0x02800000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_lands_in_its_bits_and_the_others_are_kept),
        cmocka_unit_test(a_regulator_that_was_turned_off_shows),
        cmocka_unit_test(a_map_may_be_a_file_and_an_address_needs_none),
        cmocka_unit_test(registers_that_are_not_ours_to_write_are_not_touched),
        cmocka_unit_test(a_bus_error_is_an_error_like_any_other),
    };

    return RUN_TESTS(tests);
}
