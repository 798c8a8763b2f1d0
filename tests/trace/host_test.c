/* The host memory of real process trees. A block is 64 MiB, and a process needs a few besides. */
#include "trace/traced.h"

#define CLIENT "\"$PROGRAMS/host-client\" "
#define BLOCK_BYTES (64 * MIB)
#define SLACK_BYTES (16 * MIB)

static void assert_blocks(uint64_t bytes, uint64_t blocks)
{
    assert_in_range(bytes, blocks * BLOCK_BYTES, blocks * BLOCK_BYTES + SLACK_BYTES);
}

static void only_pages_that_were_touched_count(void **state)
{
    const struct trace *trace = trace_cleanly(CLIENT "heap");

    (void)state;
    assert_blocks(trace->host_peak_bytes, 1);
    assert_in_range(trace->host_highest.heap_bytes, BLOCK_BYTES - MIB, BLOCK_BYTES + MIB);
    assert_in_range(trace->host_highest.library_bytes, MIB / 2, 8 * MIB);
}

static void a_peak_between_two_looks_is_not_missed(void **state)
{
    (void)state;
    assert_blocks(trace_cleanly(CLIENT "brief")->host_peak_bytes, 1);
    assert_blocks(trace_cleanly(CLIENT "brief_and_late")->host_peak_bytes, 1);
}

static void processes_add_up_only_while_they_overlap(void **state)
{
    (void)state;
    assert_blocks(
        trace_cleanly("sh -c 'for i in 1 2 3 4; do " CLIENT "brief; done'")->host_peak_bytes, 1);
    assert_blocks(trace_cleanly("sh -c '" CLIENT "heap & " CLIENT "heap; wait'")->host_peak_bytes,
                  2);
}

static void threads_stacks_are_told_from_the_heap(void **state)
{
    const struct trace *trace = trace_cleanly(CLIENT "stacks");

    (void)state;
    assert_in_range(trace->host_highest.stack_bytes, 16 * MIB, 33 * MIB);
}

static void inherited_pages_count_once_until_they_are_written(void **state)
{
    (void)state;
    assert_blocks(trace_cleanly(CLIENT "inherited")->host_peak_bytes, 1);
    /* A census that overlaps the copying may count half of it again. */
    assert_in_range(trace_cleanly(CLIENT "copied")->host_peak_bytes, 2 * BLOCK_BYTES,
                    2 * BLOCK_BYTES + BLOCK_BYTES / 2 + SLACK_BYTES);
}

static void an_orphan_keeps_its_parents_pages(void **state)
{
    (void)state;
    assert_blocks(trace_cleanly(CLIENT "orphaned")->host_peak_bytes, 2);
}

static void a_child_that_borrows_its_parents_memory_adds_none(void **state)
{
    (void)state;
    assert_blocks(trace_cleanly(CLIENT "spawning")->host_peak_bytes, 1);
}

static void shared_pages_count_once(void **state)
{
    (void)state;
    assert_blocks(trace_cleanly(CLIENT "shared")->host_highest.shared_bytes, 1);
    assert_blocks(trace_cleanly(CLIENT "unmapped_memfd")->host_highest.shared_bytes, 1);
    expect_status(0, "head -c 64M /dev/zero >weights");
    assert_blocks(trace_cleanly("sh -c '" CLIENT "mapped_file & " CLIENT "mapped_file; wait'")
                      ->host_highest.library_bytes,
                  1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_pages_that_were_touched_count),
        cmocka_unit_test(a_peak_between_two_looks_is_not_missed),
        cmocka_unit_test(processes_add_up_only_while_they_overlap),
        cmocka_unit_test(threads_stacks_are_told_from_the_heap),
        cmocka_unit_test(inherited_pages_count_once_until_they_are_written),
        cmocka_unit_test(an_orphan_keeps_its_parents_pages),
        cmocka_unit_test(a_child_that_borrows_its_parents_memory_adds_none),
        cmocka_unit_test(shared_pages_count_once),
    };

    return RUN_TESTS(tests);
}
