/* The hooks against NVIDIA's own software, as far as that goes with no real driver. */
#include <stdio.h>
#include <string.h>

#include "trace/traced.h"

#define FIND_NVIDIA "python3 -B \"$SOURCE/tests/trace/find_nvidia.py\""

static void the_python_bindings_are_traced(void **state)
{
    (void)state;
    expect_status(0, FIND_NVIDIA " bindings >bindings && "
                                 "python3 -c 'import sys; print(sys.executable)' >python");
    const struct trace *trace =
        trace_cleanly("env PYTHONPATH=\"$(cat bindings)\" \"$(cat python)\" -B "
                      "\"$SOURCE/tests/trace/programs/bindings_client.py\"");

    assert_string_equal(trace_summary(trace, API_CUDA),
                        "made context 33554432\n"
                        "made device 1000\nfreed device 1000\n"
                        "made pinned 2000\nfreed pinned 2000\n"
                        "made stream-ordered 3000\nfreed stream-ordered 3000\n"
                        "made managed 4000\nfreed managed 4000\nfreed context 33554432\n");
    assert_int_equal(trace_made(trace, 1000)->device, 1);
}

/* The stand-in logs "NAME VERSION from FILE". */
static void assert_came_through_hooks(const char *log, const char *name)
{
    const char *line = strstr(log, name);

    if (!line)
        test_fail("the runtime did not ask for %s:\n%s", name, log);
    for (; line; line = strstr(line + 1, name)) {
        const char *end = strchr(line + 1, '\n');

        assert_non_null(end);
        assert_memory_equal(end - strlen("rtfit-hooks.so"), "rtfit-hooks.so",
                            strlen("rtfit-hooks.so"));
    }
}

/* The runtime then finds that this is not NVIDIA's driver, and goes no further. */
static void the_static_runtimes_look_ups_receive_the_hooks(void **state)
{
    static const char *const names[] = {
        "\ncuMemAlloc ",      "\ncuMemFree ",         "\ncuMemAllocManaged ",
        "\ncuMemHostAlloc ",  "\ncuMemAllocAsync ",   "\ncuDevicePrimaryCtxRetain ",
        "\ncuArray3DCreate ", "\ncuLibraryLoadData ", "\ncuInit 0 ",
    };
    char untraced[256];

    (void)state;
    expect_status(0,
                  "bin=$(" FIND_NVIDIA " compiler) && \"$bin/nvcc\" -L\"$bin/../lib\" -o runtime "
                  "\"$SOURCE/tests/trace/programs/runtime_client.cu\"");
    snprintf(untraced, sizeof(untraced), "%s",
             expect_status(0, "LD_LIBRARY_PATH=\"$PROGRAMS/standin\" ./runtime").out);
    const struct trace *trace = trace_cleanly("env STANDIN_CUDA_LOG=1 ./runtime");

    assert_contains(trace->outcome.out, untraced);
    /* The call of cuInit shows that what a look-up gave the runtime was a hook. */
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_came_through_hooks(trace->outcome.err, names[i]);

    struct outcome instrumented = expect_status(
        0, "LD_LIBRARY_PATH=\"$PROGRAMS/standin\" rtfit gpu run --tool traffic -- ./runtime");

    assert_string_equal(instrumented.out, untraced);
    assert_contains(instrumented.err, "the program used CUDA's driver");
}

static void compare_declarations(const char *api, const char *options)
{
    expect_status(0,
                  "compile() { cc -Werror -I\"$SOURCE/src\" %s \"$@\" "
                  "\"$SOURCE/tests/trace/programs/declarations.c\" -D%s; } && "
                  "compile -o ours && compile -DVENDORS_HEADER -o theirs && "
                  "./ours >ours.txt && ./theirs >theirs.txt && test -s ours.txt && "
                  "diff ours.txt theirs.txt",
                  options, api);
}

static void our_declarations_are_the_vendors(void **state)
{
    (void)state;
    compare_declarations("CHECK_CUDA", "-isystem \"$(" FIND_NVIDIA " compiler)/../include\"");
    compare_declarations("CHECK_OPENCL", "");
    compare_declarations("CHECK_VULKAN", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_python_bindings_are_traced),
        cmocka_unit_test(the_static_runtimes_look_ups_receive_the_hooks),
        cmocka_unit_test(our_declarations_are_the_vendors),
    };

    return RUN_TESTS(tests);
}
