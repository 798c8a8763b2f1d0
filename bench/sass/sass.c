/*
 * sass CUBIN RTFIT NVDISASM: how fast the library decodes a cubin, and how long `rtfit gpu disasm`
 * and nvdisasm take as whole processes, in turns, each writing to a file in memory.
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rtfit/gpu_binary.h>
#include <rtfit/sass.h>

#include "base/clock.h"
#include "base/number.h"

#define PASSES 21
#define ROUNDS 5
/* Ours is so short that it is run several times a round. */
#define OWN_RUNS 9

enum work {
    DECODE,
    DECODE_AND_EFFECTS,
    DECODE_AND_PRINT,
};

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "bench: %s\n", why);
    exit(2);
}

static uint64_t pass_over(const struct rtfit_sass_isa *isa,
                          const struct rtfit_cubin_function *function, enum work work)
{
    struct rtfit_sass_instruction instruction;
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;
    char text[RTFIT_SASS_TEXT_BYTES];

    for (uint32_t at = 0; at < function->code_bytes; at += RTFIT_SASS_INSTRUCTION_BYTES) {
        if (!rtfit_sass_decode(isa, function->code + at, at, &instruction))
            give_up("an instruction is unknown, which would flatter the figures");
        if (work == DECODE_AND_EFFECTS)
            rtfit_sass_effects(&instruction, &reads, &writes);
        if (work == DECODE_AND_PRINT)
            rtfit_sass_print(&instruction, text);
    }
    return function->code_bytes / RTFIT_SASS_INSTRUCTION_BYTES;
}

static void time_library(const struct rtfit_sass_isa *isa, const struct rtfit_cubin *cubin,
                         enum work work, const char *title)
{
    uint64_t times_ns[PASSES];
    uint64_t count = 0;

    for (size_t pass = 0; pass < PASSES; pass++) {
        uint64_t start_ns = clock_now_ns();

        count = 0;
        for (size_t i = 0; i < rtfit_cubin_function_count(cubin); i++)
            count += pass_over(isa, rtfit_cubin_function_at(cubin, i), work);
        times_ns[pass] = clock_now_ns() - start_ns;
    }
    printf("%-28s %8.1f million a second, over %llu instructions\n", title,
           1e3 * (double)count / (double)median_u64(times_ns, PASSES), (unsigned long long)count);
}

static uint64_t time_process(char **argv, long *peak_kib)
{
    posix_spawn_file_actions_t actions;
    struct rusage usage;
    int output = memfd_create("listing", 0);
    int status;
    pid_t child;

    if (output < 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0)
        give_up("cannot make a file for the output");
    uint64_t start_ns = clock_now_ns();

    if (posix_spawn(&child, argv[0], &actions, NULL, argv, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        give_up("a disassembler failed");
    uint64_t elapsed_ns = clock_now_ns() - start_ns;

    *peak_kib = usage.ru_maxrss;
    posix_spawn_file_actions_destroy(&actions);
    close(output);
    return elapsed_ns;
}

static void report(const char *title, uint64_t time_ns, long peak_kib, uint64_t own_ns)
{
    printf("%-28s %8.1f ms, %6.1f times ours, %6.1f MiB\n", title, (double)time_ns / 1e6,
           (double)time_ns / (double)own_ns, (double)peak_kib / 1024);
}

static void time_processes(char *cubin, char *rtfit, char *nvdisasm)
{
    char *ours[] = {rtfit, "gpu", "disasm", cubin, NULL};
    char *plain[] = {nvdisasm, cubin, NULL};
    char *least[] = {nvdisasm, "--print-code", "--no-dataflow", cubin, NULL};
    uint64_t ours_ns[ROUNDS * OWN_RUNS];
    uint64_t plain_ns[ROUNDS];
    uint64_t least_ns[ROUNDS];
    long peak_kib[3];

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t run = 0; run < OWN_RUNS; run++)
            ours_ns[round * OWN_RUNS + run] = time_process(ours, &peak_kib[0]);
        plain_ns[round] = time_process(plain, &peak_kib[1]);
        least_ns[round] = time_process(least, &peak_kib[2]);
    }
    uint64_t own_ns = median_u64(ours_ns, ROUNDS * OWN_RUNS);

    report("rtfit gpu disasm", own_ns, peak_kib[0], own_ns);
    report("nvdisasm", median_u64(plain_ns, ROUNDS), peak_kib[1], own_ns);
    report("nvdisasm -c -ndf", median_u64(least_ns, ROUNDS), peak_kib[2], own_ns);
}

int main(int argc, char **argv)
{
    const struct rtfit_sass_isa *isa;
    struct rtfit_gpu_binary *binary;
    struct rtfit_cubin *cubin;
    struct rtfit_error error;

    if (argc != 4)
        give_up("usage: sass CUBIN RTFIT NVDISASM");
    time_processes(argv[1], argv[2], argv[3]);
    if (!rtfit_gpu_binary_open(argv[1], &binary, &error) ||
        !rtfit_gpu_binary_open_cubin(binary, 0, &cubin, &error) ||
        !rtfit_sass_isa_get(rtfit_cubin_info(cubin)->sm, &isa, &error))
        give_up(error.message);
    time_library(isa, cubin, DECODE, "decode");
    time_library(isa, cubin, DECODE_AND_EFFECTS, "decode, read and write sets");
    time_library(isa, cubin, DECODE_AND_PRINT, "decode, print");
    rtfit_cubin_close(cubin);
    rtfit_gpu_binary_close(binary);
    return 0;
}
