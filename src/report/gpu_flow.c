#include "report/gpu_flow.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/printable.h"

static void print_named(const char *before, const char *name, const char *after, FILE *out)
{
    fputs(before, out);
    print_printable(name, out);
    fputs(after, out);
}

bool print_related_functions(const struct rtfit_cubin_function *function, FILE *out,
                             struct rtfit_error *error)
{
    const struct rtfit_cubin_function **related = NULL;
    size_t count = 0;

    if (!rtfit_related_functions(function, &related, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        print_named("// May run ", related[i]->name, "\n", out);
    free(related);
    return true;
}

static void print_block(const struct rtfit_flow_block *block, FILE *out)
{
    fprintf(out, "// Block %zu", block->index);
    if (!block->reachable) {
        fputs(", which never runs\n", out);
        return;
    }
    for (size_t i = 0; i < block->predecessor_count; i++)
        fprintf(out, "%s %" PRIu32, i == 0 ? ", from" : "", block->predecessors[i].from);
    for (size_t i = 0; i < block->successor_count; i++) {
        const struct rtfit_flow_edge *edge = &block->successors[i];

        fprintf(out, "%s %" PRIu32 "%s", i == 0 ? ", to" : "", edge->to,
                edge->kind == RTFIT_FLOW_EDGE_CALL ? " (call)" : "");
    }
    fputs(block->escapes ? ", which may lead anywhere\n" : "\n", out);
}

void print_flow_before(const struct rtfit_flow *flow, uint32_t offset, FILE *out)
{
    const struct rtfit_cubin_function *function = rtfit_flow_info(flow)->function;
    const struct rtfit_flow_block *block = rtfit_flow_find_block(flow, offset);

    if (block->offset != offset)
        return;
    for (size_t i = 0; i < function->subroutine_count; i++) {
        if (function->subroutines[i].offset == offset)
            print_named("// Subroutine ", function->subroutines[i].name, "\n", out);
    }
    print_block(block, out);
}

static void print_call(const struct rtfit_flow_info *info, uint64_t offset, FILE *out)
{
    for (size_t i = 0; i < info->call_count; i++) {
        const struct rtfit_flow_call *call = &info->calls[i];

        if (call->offset == offset && call->name)
            print_named(" /* calls ", call->name, " */", out);
    }
}

static void print_rejoin(const struct rtfit_flow *flow, uint64_t offset, FILE *out)
{
    const struct rtfit_flow_info *info = rtfit_flow_info(flow);

    for (size_t i = 0; i < info->barrier_count; i++) {
        const struct rtfit_flow_block *block =
            rtfit_flow_find_block(flow, info->barriers[i].rejoin);

        if (info->barriers[i].offset == offset && block)
            fprintf(out, " /* threads rejoin at block %zu */", block->index);
    }
}

void print_flow_beside(const struct rtfit_flow *flow,
                       const struct rtfit_sass_instruction *instruction, FILE *out)
{
    if (instruction->flow == RTFIT_SASS_FLOW_CALL)
        print_call(rtfit_flow_info(flow), instruction->offset, out);
    if (instruction->flow == RTFIT_SASS_FLOW_DIVERGE)
        print_rejoin(flow, instruction->offset, out);
}
