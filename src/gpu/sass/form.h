/*
 * A form is one encoding of one instruction, as the table's rows expand into them. It drives the
 * decoder, the encoder and the printer.
 *
 * Decoding copies the form's prototype and then moves each field of the bits into a "lane": a byte
 * of struct rtfit_sass_instruction, named by its offset. Encoding moves them back. Every bit that
 * no field covers has one allowed value, so no two different words decode alike.
 */
#ifndef GPU_SASS_FORM_H
#define GPU_SASS_FORM_H

#include <rtfit/sass.h>

#define OPCODE_BITS 12
#define OPCODE_COUNT (1U << OPCODE_BITS)
#define WORD_BITS 128

#define MAX_FIELDS 28
#define MAX_VALUES 4
#define MAX_CHECKS 8
#define MAX_SIZED 5

/* Where every instruction has its guard and its control fields. */
#define GUARD_AT 12
#define GUARD_INVERTED_AT 15
#define STALL_AT 105
#define YIELD_AT 109
#define WRITE_SCOREBOARD_AT 110
#define READ_SCOREBOARD_AT 113
#define WAIT_MASK_AT 116
#define REUSE_AT 122
#define REUSE_BITS 4

/* Text of a fixed size, which the printer copies without looking at its length. */
struct sass_name {
    char text[27];
    uint8_t length;
    /* In a set: whether this value exists, and the size that it stands for. */
    bool valid;
    uint16_t bytes;
};

/* The names of a field's values. */
struct sass_set {
    size_t count;
    bool has_sizes;
    struct sass_name names[];
};

/* Up to eight bits, which are exclusive-ored into a lane after a shift to the left. */
struct sass_field {
    uint8_t position;
    uint8_t mask;
    uint8_t shift;
    uint16_t lane;
};

/* An operand's `value`: the bits at `position`, then any at `low_position`, then `shift` zeros. */
struct sass_value {
    uint8_t operand;
    uint8_t position;
    uint8_t length;
    uint8_t low_position;
    uint8_t low_length;
    uint8_t shift;
    bool is_signed;
    bool is_relative;
};

/* A lane that must hold a valid member of a set or, where there is no set, not `excluded`. */
struct sass_check {
    const struct sass_set *set;
    uint16_t lane;
    uint8_t excluded;
};

/* A lane that holds the instruction's size in bytes, in units of 1 << `unit_shift`. */
struct sass_sized {
    uint16_t lane;
    uint8_t unit_shift;
};

enum sass_style_flag {
    /* Left out where it is RZ or PT, or else has the `usual` value. */
    STYLE_OPTIONAL = 1 << 0,
    /* No comma comes before it. */
    STYLE_JOINED = 1 << 1,
    /* A target that is printed as its distance. */
    STYLE_DISPLACEMENT = 1 << 2,
    /* Its descriptor or its reuse flag is not printed. */
    STYLE_IMPLICIT = 1 << 3,
    /* Its suffix goes inside the bars of an absolute value, as that of a constant always does. */
    STYLE_ENCLOSED = 1 << 4,
    /* It has a prefix, a suffix or selectors. An operand with no flag at all prints faster. */
    STYLE_DECORATED = 1 << 5,
};

/* How an operand is printed. */
struct sass_style {
    const struct sass_set *selectors;
    const struct sass_name *prefix;
    const struct sass_name *suffix;
    uint8_t flags;
    /* The length of an address's offset. */
    uint8_t offset_bits;
    uint8_t usual;
};

enum sass_quirk {
    /* IMAD is spelt IMAD.MOV, IMAD.IADD or IMAD.SHL, as its operands allow. */
    QUIRK_ALIAS = 1 << 0,
    /* Its registers are counted by sass_count_texture_registers. */
    QUIRK_TEXTURE = 1 << 1,
    /* It tests the warp before it branches. */
    QUIRK_CONDITIONAL = 1 << 2,
};

/* The words for which (bits & mask) == value. */
struct sass_pattern {
    uint64_t mask[2];
    uint64_t value[2];
};

struct rtfit_sass_form {
    struct sass_pattern pattern;
    /* The next form with the same opcode bits. The first that fits a word decodes it. */
    const struct rtfit_sass_form *next;
    uint8_t field_count;
    uint8_t value_count;
    uint8_t check_count;
    uint8_t sized_count;
    uint8_t modifier_count;
    uint8_t quirks;
    /* The reuse flags that its operands have. */
    uint8_t reuse_bits;
    /* A bit for each modifier that has no dot before it. */
    uint16_t appended;
    /* The modifier whose value gives the size, where `sized_count` is not 0. */
    uint8_t sizing_modifier;
    struct sass_value values[MAX_VALUES];
    struct sass_field fields[MAX_FIELDS];
    struct rtfit_sass_instruction prototype;
    struct sass_sized sized[MAX_SIZED];
    struct sass_check checks[MAX_CHECKS];
    const struct sass_name *opcode;
    const struct sass_set *modifiers[RTFIT_SASS_MAX_MODIFIERS];
    struct sass_style styles[RTFIT_SASS_MAX_OPERANDS];
};

/* `length` is under 64. */
static inline uint64_t low_bits(unsigned length)
{
    return (UINT64_C(1) << length) - 1;
}

static inline uint64_t bits_get(const uint64_t bits[2], unsigned position, unsigned length)
{
    unsigned shift = position % 64;
    uint64_t above = bits[1] << 1 << (63 - shift);

    return (bits[position / 64] >> shift | (position < 64 ? above : 0)) & low_bits(length);
}

/* Ors in as much of `value` as fits. */
static inline void bits_put(uint64_t bits[2], unsigned position, unsigned length, uint64_t value)
{
    value &= low_bits(length);
    bits[position / 64] |= value << position % 64;
    if (position < 64 && position + length > 64)
        bits[1] |= value >> (64 - position);
}

static inline bool set_has(const struct sass_set *set, size_t value)
{
    return value < set->count && set->names[value].valid;
}

/* A caller may have changed the value to one that the set lacks, which has no name. */
static inline const struct sass_name *name_of(const struct sass_set *set, size_t value)
{
    static const struct sass_name none;

    return value < set->count ? &set->names[value] : &none;
}

/* Fills in `instruction`, and returns false where the bits are not of this form. */
bool sass_decode_as(const struct rtfit_sass_form *form, const uint64_t bits[2], uint64_t offset,
                    struct rtfit_sass_instruction *instruction);

void sass_decode_unknown(const uint64_t bits[2], uint64_t offset,
                         struct rtfit_sass_instruction *instruction);

/* False where the modifiers ask for more registers than the operands can name. */
bool sass_count_texture_registers(struct rtfit_sass_instruction *instruction);

#endif
