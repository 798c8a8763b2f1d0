/* Faults in what a cubin says about its code. Those of a whole function are planted at its start.
 */
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"
#include "mutant.h"

#define REGISTER_COUNT 0x2f
#define STACK_SIZE 0x12
#define EXITS 0x1c
#define PARAMETER 0x17
#define COOPERATIVE_INSTRUCTIONS 0x28
#define JUMP_TABLES 0x34

static bool set_attribute(struct mutant *mutant, const instruction *at, uint8_t name,
                          uint32_t value)
{
    uint8_t *data = at->offset == 0 ? mutant_attribute(mutant, name) : NULL;

    if (!data || load_u32(data) == value)
        return false;
    store_u32(data, value);
    return true;
}

static bool shift_attribute(struct mutant *mutant, const instruction *at, uint8_t name)
{
    uint8_t *data = at->offset == 0 ? mutant_attribute(mutant, name) : NULL;

    return data && set_attribute(mutant, at, name, load_u32(data) - RTFIT_SASS_INSTRUCTION_BYTES);
}

/* A block has 65,536 registers. */
static bool exceed_launch_bounds(struct mutant *mutant, const instruction *at)
{
    uint32_t threads = mutant->function->max_threads;

    return threads >= 384 && set_attribute(mutant, at, REGISTER_COUNT, 65536 / threads + 1);
}

static bool leave_register_count(struct mutant *mutant, const instruction *at)
{
    return set_attribute(mutant, at, REGISTER_COUNT, mutant->original->registers);
}

static bool leave_stack_size(struct mutant *mutant, const instruction *at)
{
    return set_attribute(mutant, at, STACK_SIZE, (uint32_t)mutant->original->stack_bytes);
}

static bool shift_exit(struct mutant *mutant, const instruction *at)
{
    return shift_attribute(mutant, at, EXITS);
}

static bool shift_jump_table(struct mutant *mutant, const instruction *at)
{
    return shift_attribute(mutant, at, JUMP_TABLES);
}

static bool shift_cooperative_instruction(struct mutant *mutant, const instruction *at)
{
    return shift_attribute(mutant, at, COOPERATIVE_INSTRUCTIONS);
}

static bool change_parameter(struct mutant *mutant, const instruction *at)
{
    return set_attribute(mutant, at, PARAMETER, 1);
}

static const struct section *section_named(const struct mutant *mutant, const char *prefix)
{
    const struct rtfit_cubin *cubin = mutant->function->cubin;
    size_t length = strlen(prefix);

    for (size_t i = 0; i < cubin->section_count; i++) {
        const char *name = cubin->sections[i].name;

        if (strncmp(name, prefix, length) == 0 && cubin->sections[i].header.sh_size > 0 &&
            strcmp(name + length, mutant->function->name) == 0)
            return &cubin->sections[i];
    }
    return NULL;
}

static bool change_constant(struct mutant *mutant, const instruction *at)
{
    const struct section *bank = at->offset == 0 ? section_named(mutant, ".nv.constant2.") : NULL;

    if (bank)
        *mutant_bytes(mutant, bank->bytes) ^= 0x10;
    return bank != NULL;
}

/* The entry for an instruction, which starts with its offset. */
static uint8_t *relocation_of(struct mutant *mutant, const instruction *at)
{
    const struct section *table = section_named(mutant, ".rela.text.");

    for (size_t i = 0; table && i < table->header.sh_size; i += sizeof(Elf64_Rela)) {
        if (load_u64(table->bytes + i) == at->offset)
            return mutant_bytes(mutant, table->bytes + i);
    }
    return NULL;
}

static bool leave_relocation_behind(struct mutant *mutant, const instruction *at)
{
    uint8_t *entry = is(at, "MOV") || is(at, "CALL") ? relocation_of(mutant, at) : NULL;

    if (entry)
        store_u32(entry, mutant->function->code_bytes - RTFIT_SASS_INSTRUCTION_BYTES);
    return entry != NULL;
}

static bool change_addend(struct mutant *mutant, const instruction *at)
{
    uint8_t *entry = is(at, "MOV") ? relocation_of(mutant, at) : NULL;

    if (entry)
        entry[offsetof(Elf64_Rela, r_addend)] ^= 0x10;
    mutant->named = at;
    return entry != NULL;
}

static bool shorten_symbol(struct mutant *mutant, const instruction *at)
{
    const struct rtfit_cubin *cubin = mutant->function->cubin;
    const struct section *table = cubin->sections;

    if (at->offset != 0 || mutant->function->subroutine_count > 0)
        return false;
    while (table->header.sh_type != SHT_SYMTAB)
        table++;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const uint8_t *size = table->bytes + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_size);

        if (cubin->symbols[i].names_function &&
            &cubin->symbols[i].function->public == mutant->function)
            store_u32(mutant_bytes(mutant, size), RTFIT_SASS_INSTRUCTION_BYTES);
    }
    return true;
}

static bool shorten_segments(struct mutant *mutant, const instruction *at)
{
    Elf64_Ehdr header;

    memcpy(&header, mutant->image, sizeof(header));
    for (size_t i = 0; at->offset == 0 && i < header.e_phnum; i++) {
        uint8_t *size = mutant->image + header.e_phoff + i * sizeof(Elf64_Phdr) +
                        offsetof(Elf64_Phdr, p_filesz);

        store_u32(size, load_u32(size) / 2);
    }
    return at->offset == 0;
}

static void catches_wrong_register_counts(void **state)
{
    (void)state;
    assert_caught(exceed_launch_bounds, RULE(REGISTERS), NULL, "cub");
    assert_caught(leave_register_count, RULE(REGISTERS), tool_trace_addresses, "memory");
}

static void catches_stale_relocations(void **state)
{
    (void)state;
    assert_caught(leave_relocation_behind, RULE(RELOCATION), NULL, "control:G");
    assert_caught(leave_relocation_behind, RULE(RELOCATION), tool_count_warps, "control:G");
    assert_caught(change_addend, RULE(RELOCATION), tool_count_warps, "control:G");
}

static void catches_stale_lists(void **state)
{
    (void)state;
    assert_caught(shift_exit, RULE(METADATA), NULL, "control");
    assert_caught(shift_jump_table, RULE(METADATA), tool_count_warps, "control");
    assert_caught(shift_cooperative_instruction, RULE(METADATA), tool_count_warps, "warp");
}

static void catches_wrong_sizes(void **state)
{
    (void)state;
    assert_caught(leave_stack_size, RULE(METADATA), tool_call_with_state, "warp");
    assert_caught(shorten_symbol, RULE(METADATA), NULL, "control");
    assert_caught(shorten_segments, RULE(METADATA), NULL, "control");
}

static void catches_changed_data(void **state)
{
    (void)state;
    assert_caught(change_parameter, RULE(METADATA), tool_count_warps, "control");
    assert_caught(change_constant, RULE(METADATA), tool_count_warps, "control");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(catches_wrong_register_counts),
        cmocka_unit_test(catches_stale_relocations),
        cmocka_unit_test(catches_stale_lists),
        cmocka_unit_test(catches_wrong_sizes),
        cmocka_unit_test(catches_changed_data),
    };

    return RUN_TESTS(tests);
}
