#include "gpu/binary/inputs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void inputs_set_environment(void)
{
    char *path = NULL;

    if (asprintf(&path, BUILD_DIR "/corpus/bin:%s", getenv("PATH")) < 0)
        abort();
    setenv("PATH", path, 1);
    setenv("INPUTS", INPUTS, 1);
    free(path);
}

struct file_contents read_input(const char *name)
{
    struct file_contents contents;
    struct rtfit_error error;
    char path[PATH_MAX];

    snprintf(path, sizeof(path), INPUTS "/%s", name);
    assert_ok(file_read(path, INT_MAX, &contents, &error), error);
    return contents;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

json_t *function_named(json_t *image, const char *name)
{
    json_t *functions = json_at(image, "functions");

    for (size_t i = 0; i < json_array_size(functions); i++) {
        if (strcmp(json_string_at(json_array_get(functions, i), "name"), name) == 0)
            return json_array_get(functions, i);
    }
    test_fail("no function is named %s", name);
}

uint64_t constant_bank_bytes(json_t *owner, uint64_t bank)
{
    json_t *banks = json_at(owner, "constant_banks");

    for (size_t i = 0; i < json_array_size(banks); i++) {
        if (json_u64_at(json_array_get(banks, i), "bank") == bank)
            return json_u64_at(json_array_get(banks, i), "bytes");
    }
    return 0;
}
