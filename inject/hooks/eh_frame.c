#include "inject/hooks/eh_frame.h"

#include <dwarf.h>
#include <stddef.h>
#include <string.h>

struct index_header {
    uint8_t version;
    uint8_t frame_encoding;
    uint8_t count_encoding;
    uint8_t table_encoding;
    int32_t frame;
    uint32_t count;
    /* Sorted, and relative to the header. */
    struct {
        int32_t function;
        int32_t entry;
    } table[];
};

uint64_t cursor_fixed(struct cursor *cursor, unsigned bytes)
{
    uint64_t value = 0;

    for (unsigned i = 0; i < bytes && cursor->at < cursor->end; i++)
        value |= (uint64_t)*cursor->at++ << (8 * i);
    return value;
}

static uint64_t read_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    uint64_t byte = 0x80;
    unsigned shift = 0;

    for (; (byte & 0x80) && shift < 64; shift += 7) {
        byte = cursor_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    if (is_signed && (byte & 0x40) && shift < 64)
        value |= UINT64_MAX << shift;
    return value;
}

uint64_t cursor_uleb(struct cursor *cursor)
{
    return read_leb(cursor, false);
}

int64_t cursor_sleb(struct cursor *cursor)
{
    return (int64_t)read_leb(cursor, true);
}

void cursor_skip_block(struct cursor *cursor)
{
    uint64_t bytes = cursor_uleb(cursor);

    cursor->at = bytes < (uint64_t)(cursor->end - cursor->at) ? cursor->at + bytes : cursor->end;
}

/* 0 for an encoding that has no fixed size. */
static unsigned pointer_bytes(uint64_t encoding)
{
    switch (encoding & 0x0f) {
    case DW_EH_PE_udata4:
    case DW_EH_PE_sdata4:
        return 4;
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return 8;
    default:
        return 0;
    }
}

static struct cursor open_entry(const uint8_t *entry)
{
    uint32_t length;

    memcpy(&length, entry, sizeof(length));
    entry += sizeof(length);
    return (struct cursor){entry, length == UINT32_MAX ? entry : entry + length};
}

/* The size of the addresses in the FDEs, from the letters after the augmentation's "z". */
static unsigned read_augmentation(const char *letters, struct cursor data)
{
    cursor_uleb(&data);
    for (; letters < (const char *)data.end && *letters; letters++) {
        if (*letters == 'R')
            return pointer_bytes(cursor_fixed(&data, 1));
        if (*letters == 'P')
            cursor_fixed(&data, pointer_bytes(cursor_fixed(&data, 1)));
        if (*letters == 'L')
            cursor_fixed(&data, 1);
    }
    return sizeof(uintptr_t);
}

/* Returns the size of the addresses in its FDEs, or 0. */
static unsigned read_cie(struct cursor cie, struct frame_program *program)
{
    cursor_fixed(&cie, 4);
    uint64_t version = cursor_fixed(&cie, 1);
    const char *augmentation = (const char *)cie.at;

    if (cursor_fixed(&cie, 1) != 'z')
        return 0;
    while (cursor_fixed(&cie, 1) != 0)
        ;
    program->code_factor = cursor_uleb(&cie);
    program->data_factor = cursor_sleb(&cie);
    program->return_register = version == 1 ? cursor_fixed(&cie, 1) : cursor_uleb(&cie);
    program->common = cie;
    cursor_skip_block(&program->common);
    return read_augmentation(augmentation + 1, cie);
}

static bool read_fde(struct cursor fde, uintptr_t pc, struct frame_program *program)
{
    const uint8_t *start = fde.at;
    uint64_t distance_to_cie = cursor_fixed(&fde, 4);
    unsigned address_bytes =
        distance_to_cie ? read_cie(open_entry(start - distance_to_cie), program) : 0;

    cursor_fixed(&fde, address_bytes);
    uint64_t function_bytes = cursor_fixed(&fde, address_bytes);

    cursor_skip_block(&fde);
    program->own = fde;
    return pc - program->function < function_bytes;
}

bool eh_frame_find(const uint8_t *index, uintptr_t pc, struct frame_program *program)
{
    const struct index_header *header = (const struct index_header *)index;

    if (!header || header->version != 1 || pointer_bytes(header->frame_encoding) != 4 ||
        header->count_encoding != DW_EH_PE_udata4 ||
        header->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    size_t low = 0;
    size_t high = header->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((uintptr_t)(index + header->table[middle].function) <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    program->function = (uintptr_t)(index + header->table[low - 1].function);
    return read_fde(open_entry(index + header->table[low - 1].entry), pc, program);
}
