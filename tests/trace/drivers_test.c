/* Tracing OpenCL on PoCL, and Vulkan on lavapipe: real drivers, which run on the CPU. */
#include "trace/traced.h"

#define OPENCL "\"$PROGRAMS/opencl-client\" "
#define VULKAN                                                           \
    "env VK_ICD_FILENAMES=\"$(echo /usr/share/vulkan/icd.d/lvp_icd*)\" " \
    "\"$PROGRAMS/vulkan-client\" "

static void an_unmodified_program_shows_its_buffers_and_their_sites(void **state)
{
    const struct trace *trace = trace_cleanly("clFFT-client -x 1024 -p 1");

    (void)state;
    /* 1024 complex floats. */
    assert_contains(trace_summary(trace, API_OPENCL), "made device 8192\n");
    assert_contains(trace_summary(trace, API_OPENCL), "freed device 8192\n");
    assert_contains(trace_stack(trace, trace_made(trace, 8192)), "clFFT-client+0x");
    assert_contains(trace_stack(trace, trace_made(trace, 8192)), "__libc_start_main");
}

static void a_buffer_lasts_until_its_last_reference_and_sub_buffer(void **state)
{
    (void)state;
    assert_string_equal(trace_summary(trace_cleanly(OPENCL "references"), API_OPENCL),
                        "made device 4096\nmade device 1\nmade device 2\n"
                        "freed device 4096\nmade device 3\n");
}

static void buffers_and_images_have_their_kinds_and_sizes(void **state)
{
    (void)state;
    /* A pixel is 16 bytes. The image of the 512-byte buffer adds nothing. */
    assert_string_equal(trace_summary(trace_cleanly(OPENCL "kinds"), API_OPENCL),
                        "made pinned 100\nmade registered 200\nmade device 300\n"
                        "made image 2048\nfreed image 2048\nmade image 256\nmade image 1024\n"
                        "made device 512\nrefused device 1125899906842624\n");
}

static void svm_is_freed_at_once_or_by_a_queue(void **state)
{
    (void)state;
    assert_string_equal(trace_summary(trace_cleanly(OPENCL "svm"), API_OPENCL),
                        "made svm 100\nmade svm 200\nfreed svm 200\nfreed svm 100\n");
}

static void vulkan_is_traced_once_however_it_is_reached(void **state)
{
    (void)state;
    assert_string_equal(trace_summary(trace_cleanly(VULKAN "every_way"), API_VULKAN),
                        "made device 100\nfreed device 100\nmade device 200\nfreed device 200\n"
                        "made device 300\nfreed device 300\n");
}

/* Both when a census sees the buffer and when only the high-water mark does. */
static void assert_buffer_is_not_heap(const char *client)
{
    uint64_t idle_bytes = trace_cleanly("%s idle", client)->host_peak_bytes;

    for (int lingers = 0; lingers < 2; lingers++) {
        const struct trace *trace =
            trace_cleanly("env %s %s filled", lingers ? "LINGER=1" : "", client);

        assert_in_range(trace->host_peak_bytes, idle_bytes - 8 * MIB, idle_bytes + 16 * MIB);
        assert_in_range(trace->host_highest.traced_bytes, 120 * MIB, 129 * MIB);
    }
}

static void a_cpu_drivers_buffer_is_not_counted_as_heap_too(void **state)
{
    (void)state;
    assert_buffer_is_not_heap(OPENCL);
    assert_buffer_is_not_heap(VULKAN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unmodified_program_shows_its_buffers_and_their_sites),
        cmocka_unit_test(a_buffer_lasts_until_its_last_reference_and_sub_buffer),
        cmocka_unit_test(buffers_and_images_have_their_kinds_and_sizes),
        cmocka_unit_test(svm_is_freed_at_once_or_by_a_queue),
        cmocka_unit_test(vulkan_is_traced_once_however_it_is_reached),
        cmocka_unit_test(a_cpu_drivers_buffer_is_not_counted_as_heap_too),
    };

    return RUN_TESTS(tests);
}
