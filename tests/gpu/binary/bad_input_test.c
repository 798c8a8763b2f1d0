/* Damaged containers get a message that names the cause, and never pass as whole. */
#include <elf.h>
#include <rtfit/gpu_binary.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "gpu/binary/inputs.h"

/* In a fatbin, and in its first entry. */
enum {
    VERSION_AT = 4,
    ENTRIES_BYTES_AT = 8,
    ENTRY_HEADER_BYTES_AT = 16 + 4,
    PADDED_BYTES_AT = 16 + 8,
    COMPRESSED_BYTES_AT = 16 + 16,
    SM_AT = 16 + 28,
    FLAGS_AT = 16 + 40,
    DECOMPRESSED_BYTES_AT = 16 + 56,
    PAYLOAD_AT = 16 + 64,
};

struct damage {
    const char *input;
    size_t offset;
    size_t bytes;
    uint64_t value;
    const char *message;
};

static void write_damaged(const struct damage *damage)
{
    struct file_contents file = read_input(damage->input);

    memset(file.bytes + damage->offset, 0, damage->bytes);
    memcpy(file.bytes + damage->offset, &damage->value, min_u64(damage->bytes, 8));
    write_file("damaged", file.bytes, file.size);
    free(file.bytes);
}

static void expect_refusals(const struct damage *damages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_damaged(&damages[i]);
        expect_error(2, damages[i].message, "rtfit gpu list damaged");
    }
}

static void a_corrupt_fatbin_is_explained(void **state)
{
    static const struct damage damages[] = {
        {"none.fatbin", VERSION_AT, 2, 9, "newer than this rtfit: version 9"},
        {"none.fatbin", ENTRIES_BYTES_AT, 8, UINT64_MAX, "claims 18446744073709551615 bytes"},
        {"none.fatbin", ENTRY_HEADER_BYTES_AT, 4, 0, "claims to be only 0 bytes long"},
        {"none.fatbin", PADDED_BYTES_AT, 8, UINT64_MAX - 8, "run past the end of the fatbin"},
        {"none.fatbin", SM_AT, 4, 86, "labelled sm_86 but holds code for sm_87"},
        {"none.fatbin", PAYLOAD_AT, 4, 0, "image 0: not a cubin"},
        {"lz4.fatbin", COMPRESSED_BYTES_AT, 4, 1000000, "claims 1000000 compressed bytes"},
        {"lz4.fatbin", FLAGS_AT, 8, 0x11, "neither LZ4 nor zstd"},
        {"lz4.fatbin", PAYLOAD_AT, 8, 0, "LZ4 data is damaged"},
        {"zstd.fatbin", PAYLOAD_AT, 4, 0, "zstd data is damaged"},
    };

    (void)state;
    expect_refusals(damages, COUNT_OF(damages));
}

static void an_entry_that_lies_about_its_size_is_refused(void **state)
{
    static const struct damage damages[] = {
        {"lz4.fatbin", DECOMPRESSED_BYTES_AT, 8, 100, "more than the 100 bytes that it claims"},
        {"lz4.fatbin", DECOMPRESSED_BYTES_AT, 8, 100000, "to 100000 bytes, but holds"},
        {"lz4.fatbin", DECOMPRESSED_BYTES_AT, 8, UINT64_MAX, "cannot hold"},
        {"zstd.fatbin", DECOMPRESSED_BYTES_AT, 8, 0, "to 0 bytes, but holds"},
        {"zstd.fatbin", DECOMPRESSED_BYTES_AT, 8, 100000, "to 100000 bytes, but holds"},
        {"zstd.fatbin", DECOMPRESSED_BYTES_AT, 8, UINT64_C(1) << 40, "cannot hold"},
    };

    (void)state;
    expect_refusals(damages, COUNT_OF(damages));
}

static void an_oversized_image_is_refused(void **state)
{
    const uint64_t padded_bytes = UINT64_C(3) << 30;
    const uint64_t entries_bytes = 64 + padded_bytes;
    struct file_contents file = read_input("none.fatbin");

    (void)state;
    memcpy(file.bytes + ENTRIES_BYTES_AT, &entries_bytes, 8);
    memcpy(file.bytes + PADDED_BYTES_AT, &padded_bytes, 8);
    write_file("sparse", file.bytes, PAYLOAD_AT);
    free(file.bytes);
    expect_error(2, "too large: it is 3 GiB", "truncate -s +3G sparse && rtfit gpu list sparse");
}

/* Where the named section's header is in a cubin, and what it holds. */
static size_t find_section(const char *input, const char *name, Elf64_Shdr *section)
{
    struct file_contents file = read_input(input);
    const Elf64_Ehdr *header = (const void *)file.bytes;
    const Elf64_Shdr *sections = (const void *)(file.bytes + header->e_shoff);
    const char *names = file.bytes + sections[header->e_shstrndx].sh_offset;
    size_t index = 0;

    while (strcmp(names + sections[index].sh_name, name) != 0)
        assert_true(++index < header->e_shnum);
    size_t offset = header->e_shoff + index * sizeof(*section);

    *section = sections[index];
    free(file.bytes);
    return offset;
}

static void a_corrupt_cubin_is_explained(void **state)
{
    const char *cubin = "cuda13.sm_87.cubin";
    Elf64_Shdr code;
    Elf64_Shdr info;
    size_t code_at = find_section(cubin, ".text.empty", &code);
    size_t info_at = find_section(cubin, ".nv.info", &info);
    size_t hopper_info_at = find_section("cuda13.sm_90.cubin", ".nv.info", &(Elf64_Shdr){0});
    const struct damage damages[] = {
        {"cuda13.sm_90.cubin", hopper_info_at + offsetof(Elf64_Shdr, sh_size), 8, 0,
         "has no count of registers"},
        /* Its name, type and flags. */
        {cubin, code_at, 12, 0, "the kernel empty has no code section"},
        {cubin, EI_ABIVERSION, 1, 9, "its ELF ABI version is 9"},
        {cubin, EI_CLASS, 1, ELFCLASS32, "only 64-bit"},
        {cubin, offsetof(Elf64_Ehdr, e_shoff), 8, UINT64_MAX, "its section table takes"},
        {cubin, code_at + offsetof(Elf64_Shdr, sh_size), 8, 1 << 30, "takes 1073741824 bytes"},
        {cubin, code_at + offsetof(Elf64_Shdr, sh_size), 8, 17, "whole number of instructions"},
        {cubin, code_at + offsetof(Elf64_Shdr, sh_size), 8, 16, "empty lies outside its section"},
        {cubin, code_at + offsetof(Elf64_Shdr, sh_name), 4, 1 << 30, "has no name"},
        {cubin, info_at + offsetof(Elf64_Shdr, sh_size), 8, 6, "runs past its end"},
        {cubin, info.sh_offset, 1, 9, ".nv.info: a record has the unknown format 9"},
        {cubin, info.sh_offset + 4, 4, 1 << 30, "names a symbol that does not exist"},
    };

    (void)state;
    expect_refusals(damages, COUNT_OF(damages));
}

static void a_damaged_image_does_not_hide_the_others(void **state)
{
    (void)state;
    write_damaged(&(struct damage){"zstd.fatbin", PAYLOAD_AT, 4, 0});
    json_t *images = json_at(expect_json(2, "rtfit gpu list --json damaged"), "images");

    assert_contains(json_string_at(images, "0.error"), "zstd data is damaged");
    assert_true(json_is_null(json_at(images, "0.functions")));
    assert_int_equal(json_array_size(json_at(images, "1.functions")), 4);
}

static void a_fatbin_section_that_holds_something_else_is_refused(void **state)
{
    (void)state;
    expect_error(2, "section .nv_fatbin: fatbin at offset",
                 "(cat $INPUTS/lz4.fatbin; echo this was another fatbin) >two && "
                 "objcopy --add-section .nv_fatbin=two $INPUTS/main.o two.o && "
                 "rtfit gpu list two.o");
}

/* Opening reads no image, so this shows that the headers alone give a cut away. */
static void no_truncated_file_opens(void **state)
{
    static const char *const names[] = {"program",     "kernels.o",          "archive.a",
                                        "zstd.fatbin", "cuda12.sm_87.cubin", "cuda13.sm_121.cubin"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct file_contents file = read_input(names[i]);

        /* An archive may end in a byte of padding. */
        for (size_t size = 20; size < file.size - 1; size += i == 2 ? 2 : 13) {
            struct rtfit_gpu_binary *binary = NULL;
            struct rtfit_error error;

            if (rtfit_gpu_binary_open_memory(file.bytes, size, &binary, &error))
                test_fail("%s opens when it is cut to %zu bytes", names[i], size);
            if (size > 4096)
                assert_contains(error.message, "truncated");
        }
        free(file.bytes);
        expect_error(2, "truncated", "head -c -100 $INPUTS/%s >cut; rtfit gpu list cut", names[i]);
    }
}

static void a_file_without_gpu_code_is_explained(void **state)
{
    (void)state;
    expect_error(2, "main.o: no GPU code", "rtfit gpu list $INPUTS/main.o");
    /* It has the magic numbers in it, as constants. */
    expect_error(2, "no GPU code", "rtfit gpu list $(command -v rtfit)");
    expect_error(2, "no GPU code", "ar rc host.a $INPUTS/main.o && rtfit gpu list host.a");
    expect_error(2, "no GPU code", "echo hello >text && rtfit gpu list text");
    expect_error(2, "it is empty", ": >nothing && rtfit gpu list nothing");
    expect_error(2, "thin archive", "ar rcT thin.a $INPUTS/kernels.o && rtfit gpu list thin.a");
    expect_error(2, "absent: cannot open it: No such file", "rtfit gpu list absent");
    expect_error(2, "it is a folder", "rtfit gpu list .");
    expect_error(2, "it is a pipe", "mkfifo pipe && rtfit gpu list pipe");
    expect_error(2, "cannot make the folder", "rtfit gpu list $INPUTS/program -x no/such/folder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corrupt_fatbin_is_explained),
        cmocka_unit_test(an_entry_that_lies_about_its_size_is_refused),
        cmocka_unit_test(an_oversized_image_is_refused),
        cmocka_unit_test(a_corrupt_cubin_is_explained),
        cmocka_unit_test(a_damaged_image_does_not_hide_the_others),
        cmocka_unit_test(a_fatbin_section_that_holds_something_else_is_refused),
        cmocka_unit_test(no_truncated_file_opens),
        cmocka_unit_test(a_file_without_gpu_code_is_explained),
    };

    inputs_set_environment();
    return RUN_TESTS(tests);
}
