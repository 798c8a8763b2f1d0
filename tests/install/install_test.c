/*
 * rtfit is cloned from a git URL, built with no CUDA toolkit in sight, installed and packaged.
 * The clone and its build are then deleted, and the installed trees moved, before any is used.
 */
#include "support/test.h"

#define WITHOUT_CUDA "export PATH=/usr/bin:/bin; "
/* Each command of a test runs with one of these. */
#define FROM_PREFIX "export PREFIX=$PWD/moved; PATH=$PREFIX/bin:/usr/bin:/bin; "
#define FROM_PACKAGE "export PREFIX=$PWD/unpacked/usr; PATH=$PREFIX/bin:/usr/bin:/bin; "

static void clone_the_tree(void)
{
    /* A repository of its own has the files as they are now, committed or not. */
    expect_status(0, "git init -q --bare origin.git && git --git-dir=origin.git "
                     "--work-tree=$SOURCE add -A && git --git-dir=origin.git --work-tree=$SOURCE "
                     "-c user.name=test -c user.email=test@localhost commit -qm Tree && "
                     "git clone -q file://$PWD/origin.git clone");
}

static int install_and_package(void **state)
{
    if (test_enter_scratch(state) != 0)
        return 1;
    clone_the_tree();
    expect_status(0, WITHOUT_CUDA
                  "cmake -S clone -B built -G Ninja -DCMAKE_BUILD_TYPE=None -DRTFIT_WERROR=ON "
                  "-DNVCC=OFF && "
                  "! grep -iE 'nvcc|/cuda[-0-9.]*/' built/build.ninja && cmake --build built");
    expect_status(0, WITHOUT_CUDA "cmake --install built --prefix $PWD/prefix && "
                                  "cpack --config built/CPackConfig.cmake && "
                                  "dpkg-deb -x rtfit_*.deb unpacked && mv prefix moved && "
                                  "rm -rf clone built origin.git _CPack_Packages");
    return 0;
}

static void assert_does_the_demos_job(const char *setting)
{
    json_t *result;

    expect_status(0,
                  "%s head -c 20000 /bin/tar >input && rtfit record -n 2 --warmup 0 --event model "
                  "-o xz.rtfit -- xz -0 -T1 -c input",
                  setting);
    result = expect_json(0,
                         "%s rtfit verify xz.rtfit --budget 1000ev -n 1 --warmup 0 "
                         "--margin 10000%% --json",
                         setting);
    assert_string_equal(json_string_at(result, "evidence"), "modelled");
    expect_status(0,
                  "%s rtfit record --event none --warmup 0 -o buffers.rtfit -- "
                  "$PROGRAMS/pedestrian",
                  setting);
    result = expect_json(0, "%s rtfit footprint buffers.rtfit --allocator tx2 --json", setting);
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 6 << 20);
    expect_status(0,
                  "%s rtfit report buffers.rtfit -a tx2 --limit 1GiB -o report.html && "
                  "grep -q '<style' report.html",
                  setting);
    assert_contains(expect_status(0, "%s rtfit gpu run --tool mem-trace --describe", setting).out,
                    "format");
}

static void the_installed_tree_does_the_demos_job(void **state)
{
    (void)state;
    assert_does_the_demos_job(FROM_PREFIX);
    expect_status(0, "test -s moved/share/man/man1/rtfit-gpu-run.1 -a "
                     "-s moved/share/bash-completion/completions/rtfit");
}

static void the_package_does_the_demos_job(void **state)
{
    (void)state;
    assert_does_the_demos_job(FROM_PACKAGE);
}

static void the_package_depends_on_every_library_that_it_needs(void **state)
{
    (void)state;
    expect_status(0, "dpkg-deb -f rtfit_*.deb Depends >depends && for library in $(find unpacked "
                     "-type f -exec readelf -d {} + 2>/dev/null | sed -n "
                     "'s/.*NEEDED.*\\[\\(.*\\)\\]/\\1/p' | grep -v rtfit | sort -u); do\n"
                     "owner=$(dpkg-query -S \"*/$(uname -m)-linux-gnu/$library\" | cut -d: -f1 | "
                     "head -1); grep -qw -- \"${owner%%t64}\" depends || { echo $library; exit 1; }"
                     "; found=1; done; test $found");
}

static void every_helper_that_is_built_is_installed(void **state)
{
    (void)state;
    expect_status(0, "cmake --install " BUILD_DIR " --prefix $PWD/whole >/dev/null && "
                     "(cd " BUILD_DIR "/lib/rtfit && find . | sort) >built && "
                     "(cd whole/lib/rtfit && find . | sort) | diff built -");
}

static void assert_examples_work(const char *setting, const char *folder)
{
    expect_status(0, "for run in 0 1 2 3 4 5 6 7 8 9; do seq 1000 | awk '{ printf "
                     "\"%%.9f,100,,r17,9,100.00,,\\n\", $1 / 10000 }' >run$run; done");
    /* 100,000 events in the 200 periods that the deadline leaves after the start and the end. */
    assert_string_equal(expect_status(0, "%s/smallest-budget 202 run?", folder).out, "498ev\n");
    expect_status(0, "%s rtfit gpu run --tool %s/branches.so --describe", setting, folder);
}

static void the_examples_build_with_pkg_config(void **state)
{
    (void)state;
    expect_status(0, FROM_PACKAGE
                  "export PKG_CONFIG_PATH=$(dirname $(find $PREFIX -name rtfit.pc)); mkdir plain;"
                  "cd plain; examples=$PREFIX/share/doc/rtfit/examples\n"
                  "cc $examples/analysis/smallest_budget.c $(pkg-config --cflags --libs rtfit) "
                  "-Wl,-rpath,$PKG_CONFIG_PATH/.. -o smallest-budget && cc -shared -fPIC "
                  "$examples/gpu-tool/branches.c $(pkg-config --cflags --libs rtfit-gpu) "
                  "-o branches.so");
    assert_examples_work(FROM_PACKAGE, "./plain");
}

static void the_examples_build_with_cmake(void **state)
{
    (void)state;
    expect_status(0, FROM_PREFIX
                  "mkdir made; for example in analysis gpu-tool; do cmake -G Ninja -B $example "
                  "-S $PREFIX/share/doc/rtfit/examples/$example -DCMAKE_PREFIX_PATH=$PREFIX && "
                  "cmake --build $example || exit; done; "
                  "cp analysis/smallest-budget gpu-tool/branches.so made");
    assert_examples_work(FROM_PREFIX, "./made");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_tree_does_the_demos_job),
        cmocka_unit_test(the_package_does_the_demos_job),
        cmocka_unit_test(the_package_depends_on_every_library_that_it_needs),
        cmocka_unit_test(every_helper_that_is_built_is_installed),
        cmocka_unit_test(the_examples_build_with_pkg_config),
        cmocka_unit_test(the_examples_build_with_cmake),
    };

    return cmocka_run_group_tests(tests, install_and_package, test_leave_scratch);
}
