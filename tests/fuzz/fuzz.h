/* One libFuzzer program for many parsers. RTFIT_FUZZ names the one to run. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

#include "recording/recording.h"

struct fuzz_input {
    /* A copy that may be cut up, with a NUL after it. */
    char *text;
    size_t size;
    /* How much fuzz_take has used. */
    size_t taken;
};

typedef void fuzz_target(struct fuzz_input *input);

/* Ends the program as a finding. */
void fuzz_require(bool holds, const char *what);
/* Writes the input to a file of that name in the scratch folder, and returns the name. */
const char *fuzz_save(const struct fuzz_input *input, const char *name);
/* The next `bytes` of the input as a number, or 0 past its end. */
uint64_t fuzz_take(struct fuzz_input *input, size_t bytes);
/* Reads all of a recording, as the analyses do. */
void fuzz_analyse(struct recording *recording);

/* words.c */
fuzz_target fuzz_units, fuzz_shell_words, fuzz_cpu_list, fuzz_event_name, fuzz_smaps, fuzz_names;
/* files.c */
fuzz_target fuzz_import, fuzz_model, fuzz_board, fuzz_system, fuzz_plan, fuzz_journal, fuzz_ddr_map,
    fuzz_measurements;
/* recordings.c */
fuzz_target fuzz_sample_block, fuzz_tables;
/* layouts.c */
fuzz_target fuzz_sampler_ring, fuzz_eh_frame, fuzz_rewrite_cache;
/* channels.c */
fuzz_target fuzz_trace_ring, fuzz_job_markers;

#endif
