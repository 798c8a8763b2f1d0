#include "inject/hooks/frame_rule.h"

#include <dwarf.h>
#include <stddef.h>

#include "inject/hooks/eh_frame.h"

/* DWARF's numbers. */
#if defined(__x86_64__)
enum {
    FP_REGISTER = 6,
    SP_REGISTER = 7
};
#else
enum {
    FP_REGISTER = 29,
    SP_REGISTER = 31
};
#endif

#define NO_REGISTER UINT64_MAX
#define REMEMBERED_ROWS 4

/* Saved registers are below the CFA, which leaves other offsets for these. */
#define UNCHANGED 0
#define UNKNOWN 1

struct row {
    uint64_t cfa_register;
    int64_t cfa_offset;
    int64_t return_offset;
    int64_t fp_offset;
};

struct machine {
    const struct frame_program *program;
    uintptr_t location;
    struct row row;
    struct row initial;
    struct row remembered[REMEMBERED_ROWS];
    size_t remembered_count;
};

/* In two's complement, where a damaged table's product wraps. */
static int64_t factored(const struct machine *machine, uint64_t operand)
{
    return (int64_t)(operand * (uint64_t)machine->program->data_factor);
}

static void set_offset(struct machine *machine, uint64_t number, int64_t offset)
{
    if (number == machine->program->return_register)
        machine->row.return_offset = offset;
    else if (number == FP_REGISTER)
        machine->row.fp_offset = offset;
}

static void restore(struct machine *machine, uint64_t number)
{
    set_offset(machine, number,
               number == FP_REGISTER ? machine->initial.fp_offset : machine->initial.return_offset);
}

/* The instructions whose first operand is a register to be recovered. */
static bool run_register_rule(struct machine *machine, uint64_t opcode, struct cursor *code)
{
    uint64_t number = cursor_uleb(code);
    int64_t offset = UNKNOWN;

    switch (opcode) {
    case DW_CFA_offset_extended:
        offset = factored(machine, cursor_uleb(code));
        break;
    case DW_CFA_offset_extended_sf:
        offset = factored(machine, (uint64_t)cursor_sleb(code));
        break;
    case DW_CFA_restore_extended:
        restore(machine, number);
        return true;
    case DW_CFA_same_value:
        offset = UNCHANGED;
        break;
    case DW_CFA_undefined:
        break;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        cursor_uleb(code);
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        cursor_skip_block(code);
        break;
    default:
        return false;
    }
    set_offset(machine, number, offset);
    return true;
}

static bool run_cfa_rule(struct machine *machine, uint64_t opcode, struct cursor *code)
{
    struct row *row = &machine->row;

    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
        opcode == DW_CFA_def_cfa_register)
        row->cfa_register = cursor_uleb(code);
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
        row->cfa_offset = (int64_t)cursor_uleb(code);
    if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
        row->cfa_offset = factored(machine, (uint64_t)cursor_sleb(code));
    if (opcode == DW_CFA_def_cfa_expression) {
        row->cfa_register = NO_REGISTER;
        cursor_skip_block(code);
    }
    return true;
}

static bool run_extended(struct machine *machine, uint64_t opcode, struct cursor *code)
{
    switch (opcode) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* On aarch64: the return address is signed. */
        return true;
    case DW_CFA_GNU_args_size:
        cursor_uleb(code);
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location += cursor_fixed(code, 1U << (opcode - DW_CFA_advance_loc1)) *
                             machine->program->code_factor;
        return true;
    case DW_CFA_remember_state:
        if (machine->remembered_count == REMEMBERED_ROWS)
            return false;
        machine->remembered[machine->remembered_count++] = machine->row;
        return true;
    case DW_CFA_restore_state:
        if (machine->remembered_count == 0)
            return false;
        machine->row = machine->remembered[--machine->remembered_count];
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_def_cfa_expression:
        return run_cfa_rule(machine, opcode, code);
    default:
        return run_register_rule(machine, opcode, code);
    }
}

static bool run_until(struct machine *machine, struct cursor code, uintptr_t pc)
{
    while (code.at < code.end && machine->location <= pc) {
        uint64_t opcode = cursor_fixed(&code, 1);
        uint64_t operand = opcode & 0x3f;

        if (opcode - operand == DW_CFA_advance_loc)
            machine->location += operand * machine->program->code_factor;
        else if (opcode - operand == DW_CFA_offset)
            set_offset(machine, operand, factored(machine, cursor_uleb(&code)));
        else if (opcode - operand == DW_CFA_restore)
            restore(machine, operand);
        else if (!run_extended(machine, opcode, &code))
            return false;
    }
    return true;
}

static bool to_words(int64_t offset, uint16_t *words)
{
    *words = (uint16_t)(offset / -8);
    return offset == -8 * (int64_t)*words;
}

static union frame_rule pack(const struct row *row)
{
    const int64_t largest_offset = (1 << 30) - 1;
    union frame_rule rule = {0};

    if ((row->cfa_register != SP_REGISTER && row->cfa_register != FP_REGISTER) ||
        row->cfa_offset < 0 || row->cfa_offset > largest_offset ||
        row->return_offset == UNCHANGED || !to_words(row->return_offset, &rule.return_words) ||
        !to_words(row->fp_offset, &rule.fp_words))
        return (union frame_rule){0};
    rule.base = row->cfa_register == SP_REGISTER ? FRAME_BASE_SP : FRAME_BASE_FP;
    rule.cfa_bytes = (unsigned)row->cfa_offset & ((1U << 30) - 1);
    return rule;
}

union frame_rule frame_rule_find(const uint8_t *index, uintptr_t pc)
{
    const union frame_rule none = {0};
    struct frame_program program = {0};

    if (!eh_frame_find(index, pc, &program))
        return none;
    struct machine machine = {&program, program.function, .row.cfa_register = NO_REGISTER};

    if (!run_until(&machine, program.common, pc))
        return none;
    machine.initial = machine.row;
    return run_until(&machine, program.own, pc) ? pack(&machine.row) : none;
}
