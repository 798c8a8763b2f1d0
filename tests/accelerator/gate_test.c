/* A gate's file and its bucket, with times that the tests choose. A byte costs a millisecond. */
#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "target/gate/shared.h"

#define HOUR_NS (3600 * NS_PER_S)

static struct charge charges[] = {{1, 10, 20}, {1, 100, 50}, {2, 0, 5}};
static const struct gate_state slow = {GATE_OPENCL, {1000, 30}, {charges, COUNT_OF(charges)}};

static struct gate_file *make_and_join(const char *path)
{
    struct rtfit_error error;

    assert_ok(gate_put(path, &slow, &error), error);
    int file = open(path, O_RDWR | O_CLOEXEC);
    struct gate_file *gate = gate_map(file, true);

    assert_non_null(gate);
    close(file);
    return gate;
}

static uint64_t wait_ms(struct gate_file *gate, uint64_t name, uint64_t size, uint64_t now_ns)
{
    struct gate_ticket ticket = {name, size};

    gate_take(gate, &ticket, now_ns);
    return (ticket.release_ns - now_ns) / NS_PER_MS;
}

static void a_command_passes_unless_the_bucket_is_in_debt(void **state)
{
    struct gate_file *gate = make_and_join("a");
    uint64_t now_ns = clock_now_ns();
    struct gate_state read;
    struct rtfit_error error;

    (void)state;
    /* The bucket goes 30, 10, -40, -45, -95 for a name that is unknown, and -245 for thrice the
     * size. */
    assert_int_equal(wait_ms(gate, 1, 10, now_ns), 0);
    assert_int_equal(wait_ms(gate, 1, 100, now_ns), 0);
    assert_int_equal(wait_ms(gate, 2, 0, now_ns), 40);
    assert_int_equal(wait_ms(gate, 3, 0, now_ns), 45);
    assert_int_equal(wait_ms(gate, 1, 300, now_ns), 95);
    assert_int_equal(wait_ms(gate, 1, 100, now_ns + 200 * NS_PER_MS), 45);
    /* An hour saves up no more than the burst. */
    assert_int_equal(wait_ms(gate, 1, 100, now_ns + HOUR_NS), 0);
    assert_int_equal(wait_ms(gate, 2, 0, now_ns + HOUR_NS), 20);
    /* The clock has gone back, as after a restart. */
    assert_int_equal(wait_ms(gate, 2, 0, now_ns), 0);

    assert_ok(gate_read("a", &read, &error), error);
    assert_int_equal(read.counts.commands, 9);
    assert_int_equal(read.counts.unrecorded_commands, 2);
    assert_int_equal(read.counts.largest_charge_bytes, 150);
    assert_memory_equal(read.charges.items, charges, sizeof(charges));
    free(read.charges.items);
    gate_unmap(gate);
}

static void processes_lose_no_charge_and_one_that_is_killed_blocks_nobody(void **state)
{
    struct gate_file *gate = make_and_join("b");
    uint64_t now_ns = clock_now_ns();
    pid_t child = fork();

    (void)state;
    for (int i = 0; i < 50000; i++)
        wait_ms(gate, 2, 0, now_ns);
    if (child == 0) {
        gate->counts[GATE_PROCESSES] = 1;
        for (;;)
            pause();
    }
    while (gate->counts[GATE_PROCESSES] == 0)
        usleep(1000);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_int_equal(wait_ms(gate, 2, 0, now_ns), 100000 * 5 - 30);

    child = fork();
    if (child == 0) {
        for (;;)
            wait_ms(gate, 2, 0, now_ns);
    }
    while (gate->counts[GATE_COMMANDS] < 110000)
        usleep(1000);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_int_equal(wait_ms(gate, 2, 0, now_ns + 100000 * HOUR_NS), 0);
    gate_unmap(gate);
}

/* Were it not let go, the command would wait for days. */
static void expect_release(struct gate_file *gate, const char *path, const struct gate_state *next)
{
    struct gate_ticket ticket = {1, 10, 1000000000};
    struct rtfit_error error;

    gate_take(gate, &ticket, clock_now_ns());
    gate_take(gate, &ticket, clock_now_ns());
    assert_true(ticket.release_ns > clock_now_ns() + HOUR_NS);
    assert_ok(next ? gate_put(path, next, &error) : gate_remove(path, &error), error);
    gate_wait(gate, &ticket);
}

static void a_change_or_a_removal_reaches_the_commands_that_wait(void **state)
{
    struct gate_file *gate = make_and_join("c");
    struct gate_state faster = {GATE_OPENCL, {1000000000000, 7}, {charges, 1}};
    struct gate_state read;
    struct rtfit_error error;

    (void)state;
    expect_release(gate, "c", &faster);
    assert_ok(gate_read("c", &read, &error), error);
    assert_int_equal(read.setting.burst_bytes, 7);
    assert_int_equal(read.charges.count, 1);
    free(read.charges.items);
    assert_ok(gate_put("c", &slow, &error), error);
    expect_release(gate, "c", NULL);
    assert_false(gate_read("c", &read, &error));
    assert_int_equal(error.system_error, ENOENT);
    assert_ok(gate_remove("c", &error), error);
    gate_unmap(gate);
}

static void a_gate_that_would_do_nothing_or_replace_a_file_is_refused(void **state)
{
    struct rtfit_error error;

    (void)state;
    write_text_file("notes", "mine");
    assert_false(gate_put("notes", &slow, &error));
    assert_false(gate_remove("notes", &error));
    assert_string_equal(expect_status(0, "cat notes").out, "mine");
    assert_false(gate_put("d", &(struct gate_state){GATE_CUDA, {1000, 30}}, &error));
    assert_contains(error.message, "would charge nothing");
    assert_ok(gate_put("d", &slow, &error), error);
    assert_false(
        gate_put("d", &(struct gate_state){GATE_CUDA, slow.setting, slow.charges}, &error));
    assert_contains(error.message, "is for opencl, not cuda");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_passes_unless_the_bucket_is_in_debt),
        cmocka_unit_test(processes_lose_no_charge_and_one_that_is_killed_blocks_nobody),
        cmocka_unit_test(a_change_or_a_removal_reaches_the_commands_that_wait),
        cmocka_unit_test(a_gate_that_would_do_nothing_or_replace_a_file_is_refused),
    };

    return RUN_TESTS(tests);
}
