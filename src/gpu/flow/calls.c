/* Finds a function's calls, and what each one calls. */
#include "gpu/flow/flow.h"

static const char *name_at(const struct rtfit_cubin_function *function, uint32_t offset)
{
    for (size_t i = 0; i < function->subroutine_count; i++) {
        if (function->subroutines[i].offset == offset)
            return function->subroutines[i].name;
    }
    return offset == 0 ? function->name : NULL;
}

static void resolve_relocated(const struct rtfit_flow *flow,
                              const struct rtfit_cubin_relocation *relocation,
                              struct rtfit_flow_call *call)
{
    call->name = relocation->symbol;
    call->function = relocation->function;
    if (!call->function)
        return;
    call->target = relocation->function_offset + (uint32_t)relocation->addend;
    call->kind =
        call->function == flow->info.function ? RTFIT_FLOW_CALL_INSIDE : RTFIT_FLOW_CALL_FUNCTION;
}

static struct rtfit_flow_call resolve(const struct rtfit_flow *flow,
                                      const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_cubin_relocation *relocation = flow_relocation_of(flow, instruction->offset);
    struct rtfit_flow_call call = {(uint32_t)instruction->offset, RTFIT_FLOW_CALL_EXTERNAL};
    int64_t target = 0;

    if (instruction->flow == RTFIT_SASS_FLOW_INDIRECT_CALL) {
        call.kind = RTFIT_FLOW_CALL_INDIRECT;
    } else if (relocation) {
        resolve_relocated(flow, relocation, &call);
    } else if (rtfit_sass_target(instruction, &target) && flow_has_instruction_at(flow, target)) {
        call.kind = RTFIT_FLOW_CALL_INSIDE;
        call.function = flow->info.function;
        call.target = (uint32_t)target;
        call.name = name_at(call.function, call.target);
    }
    return call;
}

bool flow_find_calls(struct rtfit_flow *flow, struct rtfit_error *error)
{
    for (size_t i = 0; i < flow->info.instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &flow->instructions[i];

        if (is_call(instruction) && !ARRAY_PUSH(&flow->calls, resolve(flow, instruction), error))
            return false;
    }
    return true;
}
