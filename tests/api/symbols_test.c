/* The public libraries export their lists in packaging/, and those are the headers' functions. */
#include "support/test.h"

#define EXPORTED "nm -D --defined-only %s | sed -n 's/.* T //p' | sort >exported"
#define LISTED                                                                  \
    "awk '/{$/ { node = $1 } /^ +rtfit_/ { sub(/;/, \"@@\" node); print $1 }' " \
    "$SOURCE/packaging/%s"                                                      \
    " | sort >listed"

static void assert_exports_its_list(const char *library, const char *map)
{
    expect_status(0, EXPORTED " && " LISTED " && test -s listed && diff listed exported", library,
                  map);
    expect_status(0, "readelf -d %s | grep -F \"soname: [$(basename %s)]\"", library, library);
}

static void each_library_exports_its_list_and_nothing_else(void **state)
{
    (void)state;
    assert_exports_its_list(BUILD_DIR "/lib/librtfit.so.0", "librtfit.map");
    assert_exports_its_list(BUILD_DIR "/lib/rtfit/librtfit-gpu.so.0", "librtfit-gpu.map");
}

static void every_declared_function_is_listed(void **state)
{
    (void)state;
    expect_status(0,
                  "cat $SOURCE/include/rtfit/*.h | grep -v '^#' | tr -d '\\n' |"
                  "grep -o 'RTFIT_API[^(;]*(' | grep -o 'rtfit_[a-z0-9_]*($' | tr -d '(' |"
                  "sort >declared && sed -n 's/^ *\\(rtfit_.*\\);/\\1/p' $SOURCE/packaging/*.map |"
                  "grep -v ^rtfit_internal_ | sort | diff declared -");
}

static void every_header_compiles_alone_as_c_and_as_cxx(void **state)
{
    (void)state;
    expect_status(0, "for header in $SOURCE/include/rtfit/*.h; do\n"
                     "case $header in *gpu_device.h) continue; esac\n"
                     "for language in 'c -std=gnu99' 'c++ -std=c++11'; do\n"
                     "echo \"#include <rtfit/${header##*/}>\" | cc -x $language -Wall -Wextra "
                     "-Werror -fsyntax-only -I $SOURCE/include - || exit; done; done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_library_exports_its_list_and_nothing_else),
        cmocka_unit_test(every_declared_function_is_listed),
        cmocka_unit_test(every_header_compiles_alone_as_c_and_as_cxx),
    };

    return RUN_TESTS(tests);
}
