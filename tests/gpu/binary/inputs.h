/* The files that build-inputs made. Commands find them in $INPUTS, and NVIDIA's tools on PATH. */
#ifndef TESTS_GPU_BINARY_INPUTS_H
#define TESTS_GPU_BINARY_INPUTS_H

#include "base/file.h"
#include "support/test.h"

#define INPUTS BUILD_DIR "/tests/gpu/binary/inputs"

/* Call it before the tests run. */
void inputs_set_environment(void);

/* The caller frees the bytes. */
struct file_contents read_input(const char *name);
void write_file(const char *path, const void *bytes, size_t size);

/* The entry of an image's "functions" that has the name. The test fails where there is none. */
json_t *function_named(json_t *image, const char *name);
uint64_t constant_bank_bytes(json_t *owner, uint64_t bank);

#endif
