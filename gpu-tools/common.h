/* What the shipped tools share. */
#ifndef GPU_TOOLS_COMMON_H
#define GPU_TOOLS_COMMON_H

#include <inttypes.h>
#include <string.h>

#include <rtfit/gpu_tool.h>

#define DEVICE_CODE "device.fatbin"
#define WARP_THREADS 32

#define PATH_OPTION(variable)                                                              \
    {                                                                                      \
        "path", &(variable), "inline|call", "inline probes, or calls of a device function" \
    }

/* The first instruction that can run from `offset` on, or NULL. */
const struct rtfit_sass_instruction *reachable_from(const struct rtfit_patch *patch,
                                                    uint64_t offset);

#define EACH_INSTRUCTION(instruction, patch)                                            \
    for (const struct rtfit_sass_instruction *(instruction) = reachable_from(patch, 0); \
         (instruction); (instruction) = reachable_from(patch, (instruction)->offset +   \
                                                                  RTFIT_SASS_INSTRUCTION_BYTES))

struct rtfit_site site_before(const struct rtfit_sass_instruction *instruction,
                              enum rtfit_threads threads);
const struct rtfit_sass_instruction *instruction_of(const struct rtfit_launch_code *code,
                                                    const struct rtfit_probe *probe);
const uint64_t *counters_of(const struct rtfit_launch_code *code, uint32_t number);
/* For a tool with one counter in each function. */
uint64_t sum_first_counters(const struct rtfit_launch *launch);

/* CCTL.PF2, UBLKPF, UTMAPF and their like. */
bool prefetches(const struct rtfit_sass_instruction *instruction);
/* Whether it may read, write or prefetch device memory, other than as constants or the stack. */
bool may_access_global(const struct rtfit_sass_instruction *instruction);
/* For one that loads or stores a known size at an address that each thread has. */
bool find_address(const struct rtfit_sass_instruction *instruction, struct rtfit_value *address);
/* Counts an access that the tool cannot follow, and no other. */
void count_access(struct rtfit_patch *patch, const struct rtfit_sass_instruction *instruction);
/* Puts in the summary that those of them that ran are not `done`, such as "traced". */
void warn_of_counted_accesses(const struct rtfit_launch *launch, const char *done);
void warn_of_access(const struct rtfit_launch *launch, const char *opcode, const char *done);

/* The addresses of a record of one 64-bit value. Returns how many. */
unsigned addresses_of(const struct rtfit_trace *trace, uint64_t addresses[WARP_THREADS]);
/* Whether no earlier one lies in the same aligned piece, whose size is a power of two. */
bool begins_piece(const uint64_t *addresses, unsigned index, uint64_t piece_bytes);

/* Begins a launch's line or object. */
void print_launch(const struct rtfit_launch *launch, FILE *out);
/* Begins a record's. */
void print_trace(const struct rtfit_launch *launch, const struct rtfit_trace *trace, FILE *out);
void print_json_text(const char *text, FILE *out);
/* Up to `length` bytes of a name from the program, with '?' for what a terminal would act on. */
void print_name(const char *text, size_t length, FILE *out);

#endif
