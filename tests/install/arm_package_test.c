/* The arm64 package, made from the ARM machine's cross build. */
#include "support/test.h"

static void the_package_is_for_arm64_and_its_rtfit_finds_its_models(void **state)
{
    (void)state;
    expect_status(0, "cpack --config $SOURCE/build-arm64-test/CPackConfig.cmake && "
                     "dpkg-deb -x rtfit_*_arm64.deb root");
    assert_string_equal(expect_status(0, "dpkg-deb -f rtfit_*.deb Architecture").out, "arm64\n");
    assert_string_equal(expect_status(0, "find root/usr/bin root/usr/lib -type f -exec readelf -h "
                                         "{} + 2>/dev/null | sed -n 's/.*Machine: *//p' | sort -u")
                            .out,
                        "AArch64\n");
    expect_status(0, "test -s root/usr/lib/aarch64-linux-gnu/librtfit.so.0 -o -s "
                     "root/usr/lib/librtfit.so.0 && test -s root/usr/share/man/man1/rtfit.1");
    write_text_file("log", "Thread,Time,Action,Pointer,Size,Stream\n"
                           "1,10:00:00.5,allocate,0xa0,300,0x0\n");
    json_t *result = expect_json(
        0,
        "qemu-aarch64 -L $(sed -n 's/^RTFIT_SYSROOT:PATH=//p' "
        "$SOURCE/build-arm64-test/CMakeCache.txt) root/usr/bin/rtfit footprint log -a tx2 --json");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 2 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_package_is_for_arm64_and_its_rtfit_finds_its_models),
    };

    return RUN_TESTS(tests);
}
