/* The attributes of a function, in its .nv.info section. */
#ifndef GPU_CHECK_ATTRIBUTES_H
#define GPU_CHECK_ATTRIBUTES_H

#include "gpu/binary/records.h"
#include "gpu/check/checker.h"

enum {
    ATTRIBUTE_MOST_REGISTERS = 0x1b,
    ATTRIBUTE_EXITS = 0x1c,
    ATTRIBUTE_SYSTEM_CALLS = 0x46,
    ATTRIBUTE_SETS_REGISTER_LIMIT = 0x54,
};

enum attribute_use {
    /* It may hold offsets, for all we know. */
    ATTRIBUTE_UNKNOWN,
    ATTRIBUTE_FIXED,
    /* It holds a size that a rewrite may raise, or offsets that the pairing follows. */
    ATTRIBUTE_FREE,
    ATTRIBUTE_OFFSETS,
};

struct attribute_kind {
    uint8_t use;
    /* For a list: the words of an entry, and which of them is an instruction's offset. */
    uint8_t entry_words;
    uint8_t offset_word;
    /* For a list: what its instructions are. */
    const char *listed;
};

const struct attribute_kind *attribute_kind_of(uint8_t name);

/* The cubin has been read, so none of them is cut short. */
struct records attributes_of(const struct rtfit_cubin_function *function);
bool attributes_next(struct records *records, struct record *record);
bool attribute_find(const struct rtfit_cubin_function *function, uint8_t name,
                    struct record *record);

/* For a list of offsets. */
size_t attribute_entry_count(const struct record *record);
uint32_t attribute_entry_offset(const struct record *record, size_t entry);

#endif
