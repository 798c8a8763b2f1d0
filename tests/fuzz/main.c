#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

/* A format that has seeds of its own has a name of its own. */
static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"units", fuzz_units},
    {"shell-words", fuzz_shell_words},
    {"cpu-list", fuzz_cpu_list},
    {"event-name", fuzz_event_name},
    {"smaps", fuzz_smaps},
    {"names", fuzz_names},
    {"perf", fuzz_import},
    {"ewarp", fuzz_import},
    {"rmm", fuzz_import},
    {"torch", fuzz_import},
    {"info-cfg", fuzz_model},
    {"model", fuzz_model},
    {"board", fuzz_board},
    {"system", fuzz_system},
    {"plan", fuzz_plan},
    {"journal", fuzz_journal},
    {"ddr-map", fuzz_ddr_map},
    {"measurements", fuzz_measurements},
    {"sample-block", fuzz_sample_block},
    {"tables", fuzz_tables},
    {"sampler-ring", fuzz_sampler_ring},
    {"trace-ring", fuzz_trace_ring},
    {"job-markers", fuzz_job_markers},
    {"eh-frame", fuzz_eh_frame},
    {"rewrite-cache", fuzz_rewrite_cache},
};

static fuzz_target *chosen;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
int __wrap_open(const char *path, int flags, ...);

/* Inputs name files. None may reach outside the scratch folder, where a read could do harm. */
int __wrap_open(const char *path, int flags, ...)
{
    if (*path == '/' || strstr(path, "..")) {
        errno = ENOENT;
        return -1;
    }
    return openat(AT_FDCWD, path, flags, 0600);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void fuzz_require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "it is not so that %s\n", what);
    abort();
}

const char *fuzz_save(const struct fuzz_input *input, const char *name)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    fuzz_require(fd >= 0 && write(fd, input->text, input->size) == (ssize_t)input->size &&
                     ftruncate(fd, (off_t)input->size) == 0 && close(fd) == 0,
                 "the scratch folder can be written");
    return name;
}

uint64_t fuzz_take(struct fuzz_input *input, size_t bytes)
{
    uint64_t number = 0;

    for (size_t i = 0; i < bytes && input->taken < input->size; i++)
        number |= (uint64_t)(unsigned char)input->text[input->taken++] << 8 * i;
    return number;
}

static fuzz_target *choose(void)
{
    const char *name = getenv("RTFIT_FUZZ");

    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) == 0)
            return targets[i].run;
    }
    fputs("set RTFIT_FUZZ to the name of a folder in tests/fuzz/seeds\n", stderr);
    _exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct fuzz_input input = {calloc(size + 1, 1), size};

    chosen = chosen ? chosen : choose();
    if (input.text) {
        memcpy(input.text, bytes, size);
        chosen(&input);
    }
    free(input.text);
    return 0;
}
