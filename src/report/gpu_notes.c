#include "report/gpu_notes.h"

#include <inttypes.h>
#include <rtfit/liveness.h>
#include <string.h>

#include "report/gpu_flow.h"
#include "report/printable.h"
#include "report/registers.h"

struct listing {
    const struct rtfit_cubin_function *function;
    struct disasm_columns columns;
    struct disasm_notes notes;
    struct rtfit_flow *flow;
    struct rtfit_liveness *liveness;
    /* The last that was printed. */
    const struct rtfit_source_line *line;
    bool has_lines;
    FILE *out;
};

static bool same_line(const struct rtfit_source_line *a, const struct rtfit_source_line *b)
{
    return a == b || (a && b && a->line == b->line && strcmp(a->file, b->file) == 0);
}

static void print_source_line(struct listing *listing, uint32_t offset)
{
    const struct rtfit_source_line *line =
        rtfit_source_lines_find(listing->notes.lines, listing->function, offset);

    if (same_line(line, listing->line))
        return;
    listing->line = line;
    listing->has_lines = true;
    fputs("// ", listing->out);
    print_printable(line ? line->file : "No source line", listing->out);
    if (line)
        fprintf(listing->out, ":%" PRIu32, line->line);
    fputc('\n', listing->out);
}

static void print_liveness(const struct rtfit_liveness_point *point, FILE *out)
{
    print_registers(" /* live", &point->live_before, out);
    print_registers("; being read", &point->pending_reads, out);
    print_registers("; being written", &point->pending_writes, out);
    fputs(" */", out);
}

static void print_noted(struct listing *listing, const struct rtfit_sass_instruction *instruction)
{
    uint32_t offset = (uint32_t)instruction->offset;

    if (listing->notes.flow)
        print_flow_before(listing->flow, offset, listing->out);
    if (listing->notes.lines)
        print_source_line(listing, offset);
    print_instruction(instruction, listing->columns, listing->out);
    if (listing->notes.flow)
        print_flow_beside(listing->flow, instruction, listing->out);
    if (listing->liveness && rtfit_flow_find_block(listing->flow, offset)->reachable)
        print_liveness(rtfit_liveness_find(listing->liveness, offset), listing->out);
    fputc('\n', listing->out);
}

static bool print_function(struct listing *listing, struct disasm_gaps *gaps,
                           struct rtfit_error *error)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(listing->flow);

    print_function_heading(listing->function, listing->out);
    if (!info->complete && (listing->notes.flow || listing->notes.live))
        fputs("// It has an unknown instruction or branch, which may lead anywhere.\n",
              listing->out);
    if (listing->notes.flow && !print_related_functions(listing->function, listing->out, error))
        return false;
    for (size_t i = 0; i < info->instruction_count; i++) {
        print_noted(listing, &info->instructions[i]);
        gaps->unknown_instructions += !info->instructions[i].form;
    }
    gaps->functions_without_lines += listing->notes.lines && !listing->has_lines;
    return true;
}

bool print_noted_disassembly(const struct rtfit_cubin_function *function,
                             struct disasm_columns columns, struct disasm_notes notes,
                             struct disasm_gaps *gaps, FILE *out, struct rtfit_error *error)
{
    struct listing listing = {.function = function, .columns = columns, .notes = notes, .out = out};
    bool ok = rtfit_flow_open(function, &listing.flow, error) &&
              (!notes.live || rtfit_liveness_open(listing.flow, &listing.liveness, error)) &&
              print_function(&listing, gaps, error);

    rtfit_liveness_close(listing.liveness);
    rtfit_flow_close(listing.flow);
    return ok;
}
