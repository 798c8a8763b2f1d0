/* The attributes in a cubin's .nv.info sections: registers, stack, parameters and jump tables. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin.h"
#include "gpu/binary/records.h"

#define SECTION_INFO SHT_LOPROC
#define STACK_UNKNOWN UINT32_MAX

struct attribute {
    uint8_t name;
    /* Its data starts with the number of the symbol that it describes. */
    bool names_symbol;
    /* The least that its data has after that. */
    size_t bytes;
    bool (*read)(struct function *function, const struct record *record, struct rtfit_error *error);
};

static bool read_registers(struct function *function, const struct record *record,
                           struct rtfit_error *error)
{
    function->public.registers = load_u32(record->data);
    if (function->public.registers > 255)
        return FAIL(error, "it claims %" PRIu32 " registers", function->public.registers);
    return true;
}

static bool read_stack(struct function *function, const struct record *record,
                       struct rtfit_error *error)
{
    uint32_t bytes = load_u32(record->data);

    (void)error;
    function->public.stack_bytes = bytes == STACK_UNKNOWN ? RTFIT_SIZE_UNKNOWN : bytes;
    return true;
}

static bool read_block_limit(struct function *function, const struct record *record,
                             struct rtfit_error *error)
{
    uint64_t threads = (uint64_t)load_u32(record->data) * load_u32(record->data + 4);

    if (!checked_multiply(threads, load_u32(record->data + 8), &threads) || threads > UINT32_MAX)
        return FAIL(error, "its launch bounds are impossible");
    function->public.max_threads = (uint32_t)threads;
    return true;
}

static bool read_parameter_bank(struct function *function, const struct record *record,
                                struct rtfit_error *error)
{
    (void)error;
    function->public.parameter_base = load_u16(record->data + 4);
    function->public.parameter_bytes = load_u16(record->data + 6);
    return true;
}

static bool add_parameter(struct function *function, const struct record *record, uint32_t bytes,
                          struct rtfit_error *error)
{
    struct rtfit_cubin_parameter parameter = {.offset = load_u16(record->data + 6), .bytes = bytes};

    return ARRAY_PUSH(&function->parameters, parameter, error);
}

static bool read_parameter(struct function *function, const struct record *record,
                           struct rtfit_error *error)
{
    return add_parameter(function, record, load_u32(record->data + 8) >> 18, error);
}

/* The form for kernels with more than 4 KiB of parameters. */
static bool read_large_parameter(struct function *function, const struct record *record,
                                 struct rtfit_error *error)
{
    return add_parameter(function, record, load_u16(record->data + 8), error);
}

static bool add_jump_table(struct function *function, uint32_t offset, const uint8_t *words,
                           uint32_t count, struct rtfit_error *error)
{
    if (!ARRAY_RESERVE(&function->jump_tables, function->jump_tables.count + 1, error))
        return false;
    uint32_t *targets = calloc((size_t)count + 1, sizeof(*targets));

    if (!targets)
        return FAIL_NO_MEMORY(error);
    function->jump_tables.items[function->jump_tables.count++] =
        (struct rtfit_cubin_jump_table){offset, count, targets};
    for (size_t i = 0; i < count; i++) {
        targets[i] = load_u32(words + i * sizeof(uint32_t));
        if (targets[i] >= function->public.code_bytes)
            return FAIL(error, "a jump table leads outside the function");
    }
    return true;
}

/* Each is the branch's offset, a word that is not needed, a count and the targets. */
static bool read_jump_tables(struct function *function, const struct record *record,
                             struct rtfit_error *error)
{
    const size_t header_bytes = 12;

    for (size_t at = 0; at < record->size;) {
        const uint8_t *table = record->data + at;
        bool has_header = range_fits(at, header_bytes, record->size);
        uint32_t count = has_header ? load_u32(table + 8) : 0;

        at += header_bytes + (size_t)count * sizeof(uint32_t);
        if (at > record->size)
            return FAIL(error, "a jump table is cut short");
        if (!add_jump_table(function, load_u32(table), table + header_bytes, count, error))
            return false;
    }
    return true;
}

static const struct attribute attributes[] = {
    {0x05, false, 12, read_block_limit},     /* EIATTR_MAX_THREADS */
    {0x0a, false, 8, read_parameter_bank},   /* EIATTR_PARAM_CBANK */
    {0x10, false, 12, read_block_limit},     /* EIATTR_REQNTID */
    {0x12, true, 4, read_stack},             /* EIATTR_MIN_STACK_SIZE */
    {0x17, false, 12, read_parameter},       /* EIATTR_KPARAM_INFO */
    {0x2f, true, 4, read_registers},         /* EIATTR_REGCOUNT */
    {0x34, false, 0, read_jump_tables},      /* EIATTR_INDIRECT_BRANCH_TARGETS */
    {0x45, false, 12, read_large_parameter}, /* EIATTR_KPARAM_INFO_V2 */
};

static const struct attribute *find_attribute(uint8_t name)
{
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].name == name)
            return &attributes[i];
    }
    return NULL;
}

/* `function` is the one that the section belongs to, or NULL for the whole cubin's. */
static bool read_record(struct rtfit_cubin *cubin, struct function *function, struct record record,
                        struct rtfit_error *error)
{
    const struct attribute *attribute = find_attribute(record.name);

    if (!attribute)
        return true;
    if (record.size < attribute->bytes + (attribute->names_symbol ? sizeof(uint32_t) : 0))
        return FAIL(error, "attribute %#x is cut short", record.name);
    if (attribute->names_symbol) {
        uint32_t symbol = load_u32(record.data);

        if (symbol >= cubin->symbol_count)
            return FAIL(error, "attribute %#x names a symbol that does not exist", record.name);
        if (!cubin->symbols[symbol].names_function)
            return true;
        function = cubin->symbols[symbol].function;
        record.data += sizeof(uint32_t);
        record.size -= sizeof(uint32_t);
    }
    if (!function)
        return FAIL(error, "attribute %#x belongs to no function", record.name);
    return attribute->read(function, &record, error);
}

bool cubin_read_attributes(struct rtfit_cubin *cubin, struct rtfit_error *error)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct section *section = &cubin->sections[i];
        struct function *function = cubin_function_in(cubin, section->header.sh_info);
        struct records records = {section->bytes, section->header.sh_size};
        struct record record;

        if (section->header.sh_type == SECTION_INFO && function)
            function->attributes = section;
        while (section->header.sh_type == SECTION_INFO && records.size > 0) {
            if (!records_next(&records, &record, error) ||
                !read_record(cubin, function, record, error))
                return FAIL_AT(error, "section %s", section->name);
        }
    }
    return true;
}
