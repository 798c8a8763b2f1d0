/* GPU code is found wherever it lies, and comes out as it went in. */
#include <elf.h>
#include <rtfit/gpu_binary.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "gpu/binary/inputs.h"

static void each_compression_gives_back_what_went_in(void **state)
{
    static const char *const names[] = {"none", "lz4", "zstd"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        json_t *list = expect_json(0, "rtfit gpu list --json $INPUTS/%s.fatbin -x out", names[i]);

        assert_string_equal(json_string_at(list, "images.0.compression"), names[i]);
        assert_string_equal(json_string_at(list, "images.3.compression"), names[i]);
        expect_status(0,
                      "set -e; at=out/%s.fatbin\n"
                      "cmp $at.0.sm_87.cubin $INPUTS/cuda12.sm_87.cubin\n"
                      "cmp $at.1.sm_90a.cubin $INPUTS/cuda13.sm_90a.cubin\n"
                      "cmp $at.2.sm_100f.cubin $INPUTS/cuda13.sm_100f.cubin\n"
                      "ptxas-13 -arch=sm_87 $at.3.sm_75.ptx -o again.cubin",
                      names[i]);
    }
}

static void an_archive_names_its_members(void **state)
{
    json_t *images = json_at(expect_json(0, "rtfit gpu list --json $INPUTS/archive.a"), "images");

    (void)state;
    assert_int_equal(json_array_size(images), 4);
    assert_string_equal(json_string_at(images, "0.member"), "kernels.o");
    assert_string_equal(json_string_at(images, "1.section"), ".nv_fatbin");
    assert_int_equal(json_u64_at(images, "1.module"), 0);
    assert_string_equal(json_string_at(images, "2.member"), "calls_with_a_long_name.o");
    assert_string_equal(json_string_at(images, "2.section"), "__nv_relfatbin");
    assert_int_equal(json_u64_at(images, "2.module"), 1);
    assert_true(json_is_true(json_at(images, "3.relocatable")));
    assert_string_equal(json_string_at(images, "2.kind"), "lto");
    assert_true(json_is_null(json_at(images, "2.functions")));
}

static void code_is_found_in_any_section_and_after_the_last(void **state)
{
    (void)state;
    expect_status(0, "set -e; (printf odd; cat $INPUTS/zstd.fatbin; printf x; "
                     "cat $INPUTS/cuda13.sm_121.cubin) >blob\n"
                     "objcopy --add-section .weights=blob $INPUTS/main.o host.o\n"
                     "cat $INPUTS/cuda12.sm_80.cubin >>host.o");
    json_t *images = json_at(expect_json(0, "rtfit gpu list --json host.o -x found"), "images");

    assert_int_equal(json_array_size(images), 6);
    assert_string_equal(json_string_at(images, "0.section"), ".weights");
    assert_string_equal(json_string_at(images, "4.section"), ".weights");
    assert_true(json_is_null(json_at(images, "5.section")));
    expect_status(0, "cmp found/host.o.4.sm_121.cubin $INPUTS/cuda13.sm_121.cubin && "
                     "cmp found/host.o.5.sm_80.cubin $INPUTS/cuda12.sm_80.cubin");
}

static void programs_for_arm_and_without_sections_are_read(void **state)
{
    struct file_contents program = read_input("program");

    (void)state;
    expect_status(0, "echo \".section .nv_fatbin; .incbin \\\"$INPUTS/lz4.fatbin\\\"\" | "
                     "aarch64-linux-gnu-gcc -shared -nostdlib -x assembler - -o arm.so");
    assert_int_equal(
        json_array_size(json_at(expect_json(0, "rtfit gpu list --json arm.so"), "images")), 4);
    /* e_shoff, then e_shnum and e_shstrndx. */
    memset(program.bytes + 40, 0, 8);
    memset(program.bytes + 60, 0, 4);
    write_file("stripped", program.bytes, program.size);
    assert_contains(expect_status(0, "rtfit gpu list stripped").out, "local_array");
    free(program.bytes);
}

/* As a cubin of more than 65,279 sections has them. */
static void counts_in_the_first_section_header_are_read(void **state)
{
    struct file_contents cubin = read_input("cuda13.sm_87.cubin");
    Elf64_Ehdr *header = (void *)cubin.bytes;
    Elf64_Shdr *first = (void *)(cubin.bytes + header->e_shoff);

    (void)state;
    first->sh_size = header->e_shnum;
    first->sh_link = header->e_shstrndx;
    header->e_shnum = 0;
    header->e_shstrndx = SHN_XINDEX;
    write_file("extended", cubin.bytes, cubin.size);
    free(cubin.bytes);
    expect_status(0, "rtfit gpu list extended >a && rtfit gpu list $INPUTS/cuda13.sm_87.cubin >b "
                     "&& cmp a b");
}

static void a_fatbin_names_its_source(void **state)
{
    json_t *list = expect_json(0, "rtfit gpu list --json $INPUTS/seeds/object.o");

    (void)state;
    assert_string_equal(json_string_at(list, "images.0.source"), "jump.cu");
}

/* The search reads 64 KiB at a time. */
static void a_fatbin_is_found_at_any_offset(void **state)
{
    struct file_contents fatbin = read_input("zstd.fatbin");
    struct rtfit_error error;

    (void)state;
    for (size_t offset = 65536 - 80; offset < 65536 + 80; offset++) {
        char *bytes = calloc(1, offset + fatbin.size);
        struct rtfit_gpu_binary *binary = NULL;

        assert_non_null(bytes);
        memcpy(bytes + offset, fatbin.bytes, fatbin.size);
        assert_ok(rtfit_gpu_binary_open_memory(bytes, offset + fatbin.size, &binary, &error),
                  error);
        assert_int_equal(rtfit_gpu_binary_image_count(binary), 4);
        assert_int_equal(rtfit_gpu_binary_image_at(binary, 0)->file_offset, offset + 16 + 64);
        assert_null(rtfit_gpu_binary_image_at(binary, 4));
        rtfit_gpu_binary_close(binary);
        free(bytes);
    }
    free(fatbin.bytes);
}

static void an_archive_in_memory_is_read_and_its_cubin_outlives_it(void **state)
{
    struct file_contents archive = read_input("archive.a");
    struct rtfit_gpu_binary *binary = NULL;
    struct rtfit_cubin *cubin = NULL;
    struct rtfit_error error;

    (void)state;
    assert_ok(rtfit_gpu_binary_open_memory(archive.bytes, archive.size, &binary, &error), error);
    assert_int_equal(rtfit_gpu_binary_image_count(binary), 4);
    assert_false(rtfit_gpu_binary_open_cubin(binary, 2, &cubin, &error));
    assert_contains(error.message, "not a cubin");
    assert_false(rtfit_gpu_binary_open_cubin(binary, 4, &cubin, &error));
    assert_contains(error.message, "only 4 images");
    assert_ok(rtfit_gpu_binary_open_cubin(binary, 3, &cubin, &error), error);
    rtfit_gpu_binary_close(binary);
    free(archive.bytes);
    assert_int_equal(rtfit_cubin_find_function(cubin, "alone")->parameter_base, 0x210);
    assert_null(rtfit_cubin_find_function(cubin, "absent"));
    rtfit_cubin_close(cubin);
}

static long peak_kib_of(const char *command, const char *option, const char *path)
{
    struct rusage usage;
    int status = 0;
    pid_t child = fork();

    assert_true(child >= 0);
    if (child == 0) {
        /* AddressSanitizer would otherwise hold on to what is freed. */
        setenv("ASAN_OPTIONS", "quarantine_size_mb=0", 1);
        if (freopen("/dev/null", "w", stdout))
            execlp("rtfit", "rtfit", "gpu", command, option, path, NULL);
        _exit(127);
    }
    assert_int_equal(wait4(child, &status, 0, &usage), child);
    assert_int_equal(status, 0);
    return usage.ru_maxrss;
}

static void memory_does_not_grow_with_the_library(void **state)
{
    (void)state;
    expect_status(0, "set -e; image=kind=elf,sm=87,file=" BUILD_DIR
                     "/corpus/cub.cuda13.sm_87.O3.cubin\n"
                     "fatbinary --create=a --image3=$image --compress=false\n"
                     "fatbinary --create=b --image3=$image --compress-all --compress-mode=speed\n"
                     "cat a b >once; for i in $(seq 40); do cat once; done >often\n"
                     "test $(wc -c <often) -gt 50000000");
    assert_in_range(peak_kib_of("list", "--json", "often"), 1,
                    peak_kib_of("list", "--json", "once") + 16 * 1024);
    assert_in_range(peak_kib_of("disasm", "--bits", "often"), 1,
                    peak_kib_of("disasm", "--bits", "once") + 16 * 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_does_not_grow_with_the_library),
        cmocka_unit_test(each_compression_gives_back_what_went_in),
        cmocka_unit_test(an_archive_names_its_members),
        cmocka_unit_test(code_is_found_in_any_section_and_after_the_last),
        cmocka_unit_test(programs_for_arm_and_without_sections_are_read),
        cmocka_unit_test(counts_in_the_first_section_header_are_read),
        cmocka_unit_test(a_fatbin_names_its_source),
        cmocka_unit_test(a_fatbin_is_found_at_any_offset),
        cmocka_unit_test(an_archive_in_memory_is_read_and_its_cubin_outlives_it),
    };

    inputs_set_environment();
    return RUN_TESTS(tests);
}
