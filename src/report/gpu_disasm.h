/* A function's machine code as text, a line an instruction. */
#ifndef REPORT_GPU_DISASM_H
#define REPORT_GPU_DISASM_H

#include <stdio.h>

#include <rtfit/cubin.h>
#include <rtfit/sass.h>

/* What to add to each line, as a comment. */
struct disasm_columns {
    bool bits;
    bool control;
};

/* Returns how many of its instructions are unknown. */
uint64_t print_disassembly(const struct rtfit_sass_isa *isa,
                           const struct rtfit_cubin_function *function,
                           struct disasm_columns columns, FILE *out);

/* The parts of such a listing, for one that has more in it. An instruction ends no line. */
void print_function_heading(const struct rtfit_cubin_function *function, FILE *out);
void print_instruction(const struct rtfit_sass_instruction *instruction,
                       struct disasm_columns columns, FILE *out);

#endif
