/* Reads a tool's device functions, and finds out whether they can be copied and what they use. */
#include "gpu/patch/device_code.h"

#include <stdlib.h>

#include "gpu/patch/attributes.h"
#include "gpu/patch/frame.h"

#define HOW_TO_COMPILE "nvcc -cubin -Xptxas -astoolspatch --keep-device-functions"

bool device_code_open(struct device_code *device_code, const struct rtfit_cubin *cubin,
                      struct rtfit_error *error)
{
    size_t count = rtfit_cubin_function_count(cubin);

    device_code->cubin = cubin;
    device_code->functions = calloc(count + 1, sizeof(struct device_function));
    if (!device_code->functions)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        device_code->functions[i].function = rtfit_cubin_function_at(cubin, i);
    return true;
}

void device_code_close(struct device_code *device_code)
{
    free(device_code->functions);
}

static bool check_instruction(const struct rtfit_sass_instruction *instruction,
                              struct rtfit_error *error)
{
    if (!instruction->form)
        return FAIL(error, "it has an instruction that is not known");
    if (instruction->flow == RTFIT_SASS_FLOW_INDIRECT_CALL ||
        instruction->flow == RTFIT_SASS_FLOW_INDIRECT_BRANCH)
        return FAIL(error, "it jumps through a pointer or a table");
    if (instruction->flow == RTFIT_SASS_FLOW_NEXT &&
        (instruction->properties & RTFIT_SASS_PC_RELATIVE))
        return FAIL(error, "it reads its own address, as a call to the driver's functions does");
    if (instruction->flow == RTFIT_SASS_FLOW_EXIT)
        return FAIL(error, "it ends its thread");
    for (size_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].kind == RTFIT_SASS_CONSTANT && instruction->operands[i].bank)
            return FAIL(error, "it has constants or variables of its own; pass it their address");
    }
    return true;
}

void device_code_mirror_barriers(struct rtfit_sass_instruction *instruction)
{
    for (size_t i = 0; i < instruction->operand_count; i++) {
        struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind == RTFIT_SASS_BARRIER)
            operand->number = (uint8_t)(BARRIER_COUNT - 1 - operand->number);
    }
}

static bool fail_for_recursion(const struct device_function *function, struct rtfit_error *error)
{
    return FAIL(error, "%s calls itself, so its stack has no bound", function->function->name);
}

static bool read_instructions(struct device_function *function, struct rtfit_error *error)
{
    struct rtfit_flow *flow = NULL;
    bool ok = rtfit_flow_open(function->function, &flow, error);
    uint32_t prologue = ok ? barrier_prologue_length(flow) : 0;

    for (size_t i = 0; ok && i < flow->info.instruction_count; i++) {
        struct rtfit_sass_instruction instruction = flow->instructions[i];
        struct effects effects;

        ok = check_instruction(&instruction, error);
        device_code_mirror_barriers(&instruction);
        rtfit_sass_effects(&instruction, &effects.reads, &effects.writes);
        set_add(i > 0 && i < prologue ? &function->prologue_writes : &function->writes,
                &effects.writes);
    }
    for (size_t i = 0; ok && i < flow->calls.count; i++) {
        if (flow->calls.items[i].kind == RTFIT_FLOW_CALL_INSIDE && flow->calls.items[i].target == 0)
            ok = fail_for_recursion(function, error);
    }
    rtfit_flow_close(flow);
    return ok;
}

static bool is_call_relocation(uint32_t type)
{
    return type == RELOCATION_CALL || type == RELOCATION_CALL_HOPPER;
}

static bool check_relocation(const struct rtfit_cubin_function *function,
                             const struct rtfit_cubin_relocation *relocation,
                             struct rtfit_error *error)
{
    bool is_return_address =
        (relocation->type == RELOCATION_LOW || relocation->type == RELOCATION_HIGH) &&
        relocation->function == function && relocation->addend != 0;

    if (is_return_address || is_yield_relocation(relocation->type) ||
        (is_call_relocation(relocation->type) && relocation->function))
        return true;
    if (relocation->is_function)
        return FAIL(error, "it needs %s, and can only call what the tool defines",
                    relocation->symbol);
    return FAIL(error, "it uses the variable %s; pass it an address, such as a counter's",
                relocation->symbol);
}

static void add_callee(struct device_function *function, const struct device_function *callee)
{
    set_add(&function->writes, &callee->writes);
    set_add(&function->prologue_writes, &callee->prologue_writes);
    function->registers = at_least(function->registers, callee->registers);
    function->stack_bytes = at_least(function->stack_bytes, callee->stack_bytes);
}

static bool read_function(struct device_code *device_code, struct device_function *function,
                          struct rtfit_error *error)
{
    const struct rtfit_cubin_function *code = function->function;

    if (function->state != DEVICE_UNREAD)
        return function->state == DEVICE_READ || fail_for_recursion(function, error);
    *function = (struct device_function){code, DEVICE_READING, .registers = code->registers};
    bool ok = read_instructions(function, error);

    for (size_t i = 0; ok && i < code->relocation_count; i++) {
        const struct rtfit_cubin_relocation *relocation = &code->relocations[i];

        ok = check_relocation(code, relocation, error);
        if (ok && is_call_relocation(relocation->type)) {
            struct device_function *callee = &device_code->functions[relocation->function->index];

            ok = read_function(device_code, callee, error);
            add_callee(function, callee);
        }
    }
    function->stack_bytes += attributes_frame_bytes(code);
    function->state = ok ? DEVICE_READ : DEVICE_UNREAD;
    return ok;
}

bool device_code_find(struct device_code *device_code, const char *name,
                      const struct device_function **found, struct rtfit_error *error)
{
    if (!device_code)
        return FAIL(error, "the tool calls %s, but has no device code for this architecture", name);
    const struct rtfit_cubin_function *code = rtfit_cubin_find_function(device_code->cubin, name);

    if (!code || code->is_kernel)
        return FAIL(error,
                    "the tool's device code has no device function %s: declare it extern \"C\" and "
                    "compile it with " HOW_TO_COMPILE,
                    name);
    *found = &device_code->functions[code->index];
    return read_function(device_code, &device_code->functions[code->index], error) ||
           FAIL_AT(error, "cannot call the tool's %s", name);
}
