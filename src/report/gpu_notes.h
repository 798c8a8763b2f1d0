/* A function's machine code as text, with what the analyses say about it in comments. */
#ifndef REPORT_GPU_NOTES_H
#define REPORT_GPU_NOTES_H

#include <rtfit/source_lines.h>

#include "report/gpu_disasm.h"

struct disasm_notes {
    bool flow;
    bool live;
    /* The cubin's, or NULL for no source lines. */
    const struct rtfit_source_lines *lines;
};

/* What the listings so far could not say. */
struct disasm_gaps {
    uint64_t unknown_instructions;
    size_t functions_without_lines;
};

bool print_noted_disassembly(const struct rtfit_cubin_function *function,
                             struct disasm_columns columns, struct disasm_notes notes,
                             struct disasm_gaps *gaps, FILE *out, struct rtfit_error *error);

#endif
