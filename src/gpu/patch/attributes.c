#include "gpu/patch/attributes.h"

#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/binary/records.h"

enum {
    BLOCK_Z_USED = 0x04,
    FRAME_SIZE = 0x11,
    MIN_STACK_SIZE = 0x12,
    MAX_REGISTERS = 0x1b,
    MAX_STACK_SIZE = 0x23,
    REGISTER_COUNT = 0x2f,
    JUMP_TABLES = 0x34,
    ANNOTATIONS = 0x55,
};

#define ANNOTATION_SPILL 1
#define STACK_UNKNOWN UINT32_MAX

const uint8_t block_z_record[BLOCK_Z_RECORD_BYTES] = {1, BLOCK_Z_USED, 0, 0};

/* A list of entries, each with the offset of an instruction. */
struct offset_list {
    uint8_t name;
    uint8_t entry_bytes;
    uint8_t offset_at;
};

static const struct offset_list offset_lists[] = {
    {0x1c, 4, 0},  /* exits */
    {0x1d, 4, 0},  /* reads of the block's index */
    {0x28, 4, 0},  /* cooperative groups */
    {0x2e, 8, 0},  /* emulated 16-bit atomics */
    {0x31, 4, 0},  /* warp-wide instructions */
    {0x39, 16, 0}, /* barriers in shared memory */
    {0x40, 12, 0}, /* the registers of instructions */
    {0x44, 8, 0},  /* unused bytes of loads */
    {0x46, 4, 0},  /* system calls */
    {ANNOTATIONS, 8, 4},
};

/* Those with data that are known to hold no offset. One without data cannot hold any. */
static const uint8_t without_offsets[] = {
    0x05, 0x0a, 0x0f, 0x10, 0x11, 0x12, 0x17, 0x1e, 0x23, 0x29, 0x2f, 0x36, 0x37, 0x3d, 0x3f, 0x45,
};

bool is_attribute_section(const struct section *section)
{
    return section->header.sh_type == SHT_LOPROC;
}

/* Opening the cubin has already read them all, so none fails. */
static bool next_record(struct records *records, struct record *record)
{
    struct rtfit_error error;

    return records->size > 0 && records_next(records, record, &error);
}

static const struct offset_list *find_list(uint8_t name)
{
    for (size_t i = 0; i < COUNT_OF(offset_lists); i++) {
        if (offset_lists[i].name == name)
            return &offset_lists[i];
    }
    return NULL;
}

static bool is_known(const struct record *record, uint32_t code_bytes)
{
    const struct offset_list *list = find_list(record->name);

    if (!list)
        return record->size == 0 || record->name == JUMP_TABLES ||
               memchr(without_offsets, record->name, sizeof(without_offsets));
    if (record->size % list->entry_bytes != 0)
        return false;
    for (size_t at = 0; at < record->size; at += list->entry_bytes) {
        uint32_t offset = load_u32(record->data + at + list->offset_at);

        if (offset >= code_bytes || offset % WORD_BYTES != 0 ||
            (record->name == ANNOTATIONS && load_u32(record->data + at) != ANNOTATION_SPILL))
            return false;
    }
    return true;
}

void attributes_read(const struct rtfit_cubin *cubin, struct attribute_facts *facts)
{
    for (size_t i = 0; i < cubin->function_count; i++)
        facts[i] = (struct attribute_facts){.register_limit = RZ};
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];
        const struct function *function = cubin_function_in(cubin, section->header.sh_info);
        struct records records = {section->bytes, section->header.sh_size};
        struct record record;

        while (function && is_attribute_section(section) && next_record(&records, &record)) {
            struct attribute_facts *own = &facts[function->public.index];

            own->section = i;
            own->reads_block_z |= record.name == BLOCK_Z_USED;
            if (record.name == MAX_REGISTERS && record.value > 0)
                own->register_limit = record.value;
            if (!is_known(&record, function->public.code_bytes))
                own->unknown = record.name;
        }
    }
}

/* For a record that is a symbol's number and one figure. */
static const struct symbol *subject_of(const struct rtfit_cubin *cubin, const struct record *record)
{
    if (record->size < 2 * sizeof(uint32_t) || load_u32(record->data) >= cubin->symbol_count)
        return NULL;
    const struct symbol *symbol = &cubin->symbols[load_u32(record->data)];

    return symbol->function ? symbol : NULL;
}

uint32_t attributes_frame_bytes(const struct rtfit_cubin_function *function)
{
    const struct rtfit_cubin *cubin = function->cubin;
    uint32_t bytes = 0;

    for (size_t i = 0; i < cubin->section_count; i++) {
        struct records records = {cubin->sections[i].bytes, cubin->sections[i].header.sh_size};
        struct record record;

        while (is_attribute_section(&cubin->sections[i]) && next_record(&records, &record)) {
            const struct symbol *symbol = subject_of(cubin, &record);

            if (record.name == FRAME_SIZE && symbol && &symbol->function->public == function)
                bytes += load_u32(record.data + sizeof(uint32_t));
        }
    }
    return bytes;
}

static void store_u32(uint8_t *at, uint32_t value)
{
    memcpy(at, &value, sizeof(value));
}

static void follow_offset(uint8_t *at, const struct function *function, const uint32_t *moved)
{
    if (load_u32(at) < function->public.code_bytes)
        store_u32(at, moved[load_u32(at) / WORD_BYTES] * WORD_BYTES);
}

/* A jump table's branch moves. Its targets stay, and lead to the copy. */
static void follow_offsets(const struct record *record, uint8_t *data,
                           const struct function *function, const uint32_t *moved)
{
    const struct offset_list *list = find_list(record->name);

    for (size_t at = 0; list && at < record->size; at += list->entry_bytes)
        follow_offset(data + at + list->offset_at, function, moved);
    for (size_t at = 0; record->name == JUMP_TABLES && at < record->size;) {
        follow_offset(data + at, function, moved);
        at += (3 + (size_t)load_u32(data + at + 2 * sizeof(uint32_t))) * sizeof(uint32_t);
    }
}

static void raise_figure(uint8_t name, uint8_t *figure, const struct needs *needs)
{
    uint32_t value = load_u32(figure);
    bool is_stack = name == FRAME_SIZE || name == MIN_STACK_SIZE || name == MAX_STACK_SIZE;

    if (name == REGISTER_COUNT)
        store_u32(figure, at_least(value, needs->registers));
    else if (is_stack && value != STACK_UNKNOWN)
        store_u32(figure, value + needs->stack_bytes);
}

void attributes_update(const struct rtfit_cubin *cubin, const struct section *section,
                       const struct patched_code *results, uint8_t *copy)
{
    const struct function *owner = cubin_function_in(cubin, section->header.sh_info);
    const struct patched_code *own = &results[owner ? owner->public.index : 0];
    struct records records = {section->bytes, section->header.sh_size};
    struct record record;

    while (next_record(&records, &record)) {
        uint8_t *data = copy + (record.data - section->bytes);
        const struct symbol *symbol = subject_of(cubin, &record);

        if (owner && own->moved)
            follow_offsets(&record, data, owner, own->moved);
        /* A small value is in the last two bytes of the record's header. */
        if (owner && record.name == MAX_REGISTERS && record.value < own->needs.registers)
            data[-2] = (uint8_t)own->needs.registers;
        if (symbol && symbol->names_function)
            raise_figure(record.name, data + sizeof(uint32_t),
                         &results[symbol->function->public.index].needs);
    }
}
