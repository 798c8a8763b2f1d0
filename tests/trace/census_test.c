/* Counting pages from made-up /proc folders, for what an ordinary machine cannot be made to have.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "target/process_tree.h"
#include "target/trace/census.h"
#include "target/trace/pace.h"
#include "trace/traced.h"

static struct census census = {.channel_id = 77};

static struct page_counts count_folders(const char *first, const char *second)
{
    const struct trace_process process = {.usage = {1000, 2000, 3000}};
    struct rtfit_error error;

    census_clear(&census);
    assert_ok(census_add(&census, 1, first, &process, false, &error), error);
    if (second)
        assert_ok(census_add(&census, 2, second, &process, false, &error), error);
    return file_pages_count(&census.files);
}

static void mappings_are_sorted_into_their_columns(void **state)
{
    (void)state;
    expect_status(0, "mkdir sorted");
    write_text_file("sorted/smaps",
                    "10000-14000 rw-p 00000000 fe:00 12   /opt/my app\n"
                    "Rss: 12 kB\nPss: 6 kB\nPss_Dirty: 999 kB\nAnonymous: 4 kB\nVmFlags: rd\n"
                    "20000-40000 rw-p 00000000 00:00 0   [heap]\n"
                    "Rss: 100 kB\nPss: 60 kB\nPrivate_Dirty: 20 kB\nAnonymous: 100 kB\n"
                    "SwapPss: 8 kB\nVmFlags: rd\n"
                    "50000-51000 ---p 00000000 00:00 0 \nRss: 0 kB\nVmFlags:\n"
                    "51000-60000 rw-p 00000000 00:00 0 \n"
                    "Rss: 16 kB\nPss: 16 kB\nPrivate_Dirty: 16 kB\nAnonymous: 16 kB\nVmFlags: rd\n"
                    "200000-400000 rw-p 00000000 00:0f 9   /anon_hugepage (deleted)\n"
                    "Rss: 0 kB\nPrivate_Hugetlb: 2048 kB\nVmFlags: rd ht\n"
                    "a00000-b00000 rw-s 00000000 00:01 77   /SYSV00000000 (deleted)\n"
                    "Rss: 1024 kB\nPss: 512 kB\nVmFlags: rd sh\n"
                    "c00000-d00000 rw-s 00000000 00:05 300   /dev/video0\n"
                    "Rss: 0 kB\nVmFlags: rd sh pf io\n");
    struct page_counts common = count_folders("sorted", NULL);
    const struct counted_process *process = &census.processes.items[0];

    assert_int_equal(common.bytes[PAGES_LIBRARY], 8 * 1024);
    assert_int_equal(process->pages.own.bytes[PAGES_LIBRARY], 4 * 1024);
    assert_int_equal(process->pages.own.bytes[PAGES_HEAP], 68 * 1024);
    assert_int_equal(process->pages.own.bytes[PAGES_STACK], 16 * 1024);
    assert_int_equal(process->pages.own.bytes[PAGES_SHARED], 2 * MIB);
    assert_int_equal(process->pages.process.usage.anonymous_bytes, (4 + 100 + 16) * 1024);
    /* The one shared segment is the tracer's own. */
    assert_int_equal(common.bytes[PAGES_SHARED], 0);
    assert_string_equal(process->device, "/dev/video0");
}

static void a_dma_buf_counts_once_and_whole(void **state)
{
    (void)state;
    expect_status(0, "mkdir camera viewer");
    write_text_file("camera/smaps", "100000-400000 rw-s 00000000 00:0a 5   /dmabuf:frame\n"
                                    "Rss: 0 kB\nVmFlags: rd sh pf\n"
                                    "500000-600000 rw-s 00000000 00:0a 6   /dmabuf:\n"
                                    "Rss: 4 kB\nVmFlags: rd sh\n");
    write_text_file("viewer/smaps", "700000-a00000 r--s 00000000 00:0a 5   /dmabuf:frame\n"
                                    "Rss: 0 kB\nVmFlags: rd sh pf\n");
    assert_int_equal(count_folders("camera", "viewer").bytes[PAGES_DMA_BUF], 4 * MIB);
}

/* A descriptor's link shows the kernel's name for it, and is followed to find its inode. */
static void an_open_dma_buf_counts_by_its_size_or_is_a_shortfall(void **state)
{
    (void)state;
    expect_status(0,
                  "mkdir -p holder/fd holder/fdinfo && cd holder && touch smaps && "
                  "touch fd/anon_inode:dmabuf && ln -s anon_inode:dmabuf fd/3 && "
                  "ln -s anon_inode:dmabuf fd/4 && "
                  "printf 'pos:\\t0\\nsize:\\t3145728\\ncount:\\t2\\n' | tee fdinfo/3 >fdinfo/4");
    assert_int_equal(count_folders("holder", "holder").bytes[PAGES_DMA_BUF], 3 * MIB);
    assert_null(census.processes.items[0].shortfall);
    write_text_file("holder/fdinfo/4", "pos:\t0\n");
    count_folders("holder", NULL);
    assert_contains(census.processes.items[0].shortfall, "size this kernel does not give");
}

static void a_process_that_hides_its_mappings_counts_by_its_status(void **state)
{
    (void)state;
    expect_status(0, "mkdir hidden");
    assert_int_equal(count_folders("hidden", NULL).bytes[PAGES_SHARED], 3000);
    assert_int_equal(census.processes.items[0].pages.own.bytes[PAGES_HEAP], 1000);
    assert_contains(census.processes.items[0].shortfall, "does not let its mappings be read");
}

/* A made-up minute, in which a glance takes 100 us and a census 10 ns for each 1,000 bytes. */
static void looking_at_a_plain_program_takes_under_a_quarter_of_a_percent(void **state)
{
    const uint64_t run_ns = 60 * NS_PER_S;

    (void)state;
    for (uint64_t bytes = MIB; bytes <= 16384 * MIB; bytes *= 2) {
        const struct tree_size size = {bytes, bytes};
        const uint64_t glance_ns = 100 * NS_PER_US;
        struct pace pace = {0};
        uint64_t glances = 0;

        for (uint64_t now_ns = 0; now_ns < run_ns;
             now_ns = pace_next_glance_ns(&size, now_ns, glance_ns)) {
            glances++;
            if (pace_census_is_due(&pace, &size, now_ns))
                pace_note_census(&pace, &size, now_ns, 300 * NS_PER_US + bytes / 100, true);
        }
        assert_in_range(glances * glance_ns + pace.spent_ns, run_ns / 4000, run_ns / 400);
        assert_true(pace.census_ns > 0 || bytes > 4096 * MIB);
    }
}

static void both_ways_of_listing_find_parents_before_children(void **state)
{
    bool (*const listers[])(pid_t, struct process_list *,
                            struct rtfit_error *) = {process_tree_list, process_tree_scan};
    struct process_list found = {0};
    struct rtfit_error error;
    pid_t grandchild;
    int ends[2];

    (void)state;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();

    if (child == 0) {
        grandchild = fork();
        if (grandchild == 0)
            pause();
        _exit(write(ends[1], &grandchild, sizeof(grandchild)) < 0 || wait(NULL) < 0);
    }
    assert_int_equal(read(ends[0], &grandchild, sizeof(grandchild)), sizeof(grandchild));
    for (size_t i = 0; i < COUNT_OF(listers); i++) {
        assert_ok(listers[i](getpid(), &found, &error), error);
        assert_int_equal(found.count, 2);
        assert_int_equal(found.items[0], child);
        assert_int_equal(found.items[1], grandchild);
    }
    kill(grandchild, SIGKILL);
    wait(NULL);
    assert_ok(process_tree_list(child, &found, &error), error);
    assert_int_equal(found.count, 0);
    free(found.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_are_sorted_into_their_columns),
        cmocka_unit_test(a_dma_buf_counts_once_and_whole),
        cmocka_unit_test(an_open_dma_buf_counts_by_its_size_or_is_a_shortfall),
        cmocka_unit_test(a_process_that_hides_its_mappings_counts_by_its_status),
        cmocka_unit_test(looking_at_a_plain_program_takes_under_a_quarter_of_a_percent),
        cmocka_unit_test(both_ways_of_listing_find_parents_before_children),
    };

    return RUN_TESTS(tests);
}
