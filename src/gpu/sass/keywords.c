/* What each word of the table means. docs/sass.md lists them. */
#include <string.h>

#include "base/array.h"
#include "gpu/sass/draft.h"

#define READ_AND_WRITTEN (RTFIT_SASS_READ | RTFIT_SASS_WRITTEN)

static size_t last_index(const struct draft *draft)
{
    return draft->form.prototype.operand_count - 1U;
}

static struct rtfit_sass_operand *last_operand(struct draft *draft)
{
    return &draft->form.prototype.operands[last_index(draft)];
}

static struct sass_style *last_style(struct draft *draft)
{
    return &draft->form.styles[last_index(draft)];
}

static uint16_t lane_of(const struct draft *draft, const uint8_t *member)
{
    return (uint16_t)(member - (const uint8_t *)&draft->form.prototype);
}

/* The instruction as a whole. */

static void fix_bits(struct draft *draft, const struct word *word)
{
    draft_fix(draft, word->position, word->length, word->number);
}

static void require_from(struct draft *draft, const struct word *word)
{
    draft->rejected |= draft->sm < word->number;
}

static void require_before(struct draft *draft, const struct word *word)
{
    draft->rejected |= draft->sm >= word->number;
}

static void add_property(struct draft *draft, const struct word *word)
{
    draft->form.prototype.properties |= (uint16_t)word->keyword->detail;
}

static void add_quirk(struct draft *draft, const struct word *word)
{
    draft->form.quirks |= (uint8_t)word->keyword->detail;
}

static void set_flow(struct draft *draft, const struct word *word)
{
    draft->form.prototype.flow = (uint8_t)word->number;
}

static void set_bytes(struct draft *draft, const struct word *word)
{
    draft->fixed_bytes = (unsigned)word->number;
}

static void mark_unsized(struct draft *draft, const struct word *word)
{
    (void)word;
    draft->is_unsized = true;
}

static void mark_bfloat(struct draft *draft, const struct word *word)
{
    (void)word;
    draft->is_bfloat = true;
}

static void note_access(struct draft *draft, uint64_t space, unsigned flags)
{
    struct rtfit_sass_instruction *instruction = &draft->form.prototype;

    if (!instruction->space || instruction->space == RTFIT_SASS_SPACE_SHARED)
        instruction->space = (uint8_t)space;
    if (flags & RTFIT_SASS_READ)
        instruction->properties |= RTFIT_SASS_LOADS;
    if (flags & RTFIT_SASS_WRITTEN)
        instruction->properties |= RTFIT_SASS_STORES;
    if (flags == READ_AND_WRITTEN)
        instruction->properties |= RTFIT_SASS_ATOMIC;
}

static void note_reading(struct draft *draft, const struct word *word)
{
    note_access(draft, word->number, RTFIT_SASS_READ);
}

static void mark_texture(struct draft *draft, const struct word *word)
{
    add_quirk(draft, word);
    note_access(draft, RTFIT_SASS_SPACE_TEXTURE, RTFIT_SASS_READ);
}

/* Modifiers. */

static void add_modifier(struct draft *draft, const struct word *word)
{
    struct rtfit_sass_form *form = &draft->form;
    uint8_t index = form->modifier_count;

    if (!draft_has_room(draft, index, RTFIT_SASS_MAX_MODIFIERS))
        return;
    form->modifiers[form->modifier_count++] = word->set;
    form->appended |= (uint16_t)(word->keyword->detail << index);
    if (word->length)
        draft_add_field(draft, word, lane_of(draft, &form->prototype.modifiers[index]), 0);
    if (word->set->has_sizes) {
        form->sizing_modifier = index;
        draft->has_sizing_modifier = true;
    }
}

static void extend_field(struct draft *draft, const struct word *word)
{
    if (draft->form.field_count == 0) {
        draft->fault = "`and` follows no field";
        return;
    }
    struct sass_field last = draft->form.fields[draft->form.field_count - 1];

    draft_add_field(draft, word, last.lane, last.shift + (unsigned)__builtin_popcount(last.mask));
}

/* Operands. */

static bool begin_operand(struct draft *draft, unsigned kind)
{
    struct rtfit_sass_instruction *instruction = &draft->form.prototype;

    if (!draft_has_room(draft, instruction->operand_count, RTFIT_SASS_MAX_OPERANDS))
        return false;
    instruction->operands[instruction->operand_count++] =
        (struct rtfit_sass_operand){.kind = (uint8_t)kind, .flags = RTFIT_SASS_READ};
    draft->width_lane = 0;
    return true;
}

static void add_registers(struct draft *draft, const struct word *word, unsigned length,
                          uint8_t *number, uint8_t *count)
{
    struct word field = {.position = word->position, .length = (uint8_t)length};

    draft_add_field(draft, &field, lane_of(draft, number), 0);
    *count = 1;
    draft->width_lane = lane_of(draft, count);
    draft->width_in_bytes = false;
}

static const uint8_t register_bits[] = {
    [RTFIT_SASS_REGISTER] = 8,  [RTFIT_SASS_UNIFORM_REGISTER] = 6,
    [RTFIT_SASS_PREDICATE] = 3, [RTFIT_SASS_UNIFORM_PREDICATE] = 3,
    [RTFIT_SASS_BARRIER] = 4,
};

static void begin_register(struct draft *draft, const struct word *word)
{
    if (begin_operand(draft, word->keyword->detail))
        add_registers(draft, word, register_bits[word->keyword->detail],
                      &last_operand(draft)->number, &last_operand(draft)->count);
}

static void begin_plain(struct draft *draft, const struct word *word)
{
    begin_operand(draft, word->keyword->detail);
}

static void add_value(struct draft *draft, const struct word *word, bool is_signed)
{
    struct rtfit_sass_form *form = &draft->form;

    if (!draft_has_room(draft, form->value_count, MAX_VALUES))
        return;
    form->values[form->value_count++] = (struct sass_value){
        .operand = (uint8_t)last_index(draft),
        .position = word->position,
        .length = word->length,
        .is_signed = is_signed,
        .is_relative = last_operand(draft)->kind == RTFIT_SASS_TARGET,
    };
    draft_cover(draft, word->position, word->length);
}

static void begin_unsigned(struct draft *draft, const struct word *word)
{
    unsigned kind = word->keyword->detail;

    if (kind == RTFIT_SASS_FLOAT16 && draft->is_bfloat)
        kind = RTFIT_SASS_BFLOAT16;
    if (begin_operand(draft, kind))
        add_value(draft, word, false);
}

static void begin_signed(struct draft *draft, const struct word *word)
{
    if (begin_operand(draft, word->keyword->detail))
        add_value(draft, word, true);
    if (word->keyword->detail == RTFIT_SASS_TARGET)
        draft->form.prototype.properties |= RTFIT_SASS_PC_RELATIVE;
}

static void add_selector(struct draft *draft, const struct word *word)
{
    last_style(draft)->selectors = word->set;
    draft_add_field(draft, word, lane_of(draft, &last_operand(draft)->selector), 0);
}

static void begin_named(struct draft *draft, const struct word *word)
{
    if (begin_operand(draft, word->keyword->detail))
        add_selector(draft, word);
}

static void begin_constant(struct draft *draft, const struct word *word)
{
    (void)word;
    if (!begin_operand(draft, RTFIT_SASS_CONSTANT))
        return;
    last_operand(draft)->space = RTFIT_SASS_SPACE_CONSTANT;
    last_operand(draft)->bytes = sizeof(uint32_t);
    draft->width_lane = lane_of(draft, &last_operand(draft)->bytes);
    draft->width_in_bytes = true;
}

static void begin_address(struct draft *draft, const struct word *word)
{
    note_access(draft, word->number, word->keyword->detail);
    if (word->number == RTFIT_SASS_SPACE_CONSTANT) {
        begin_constant(draft, word);
    } else if (begin_operand(draft, RTFIT_SASS_ADDRESS)) {
        last_operand(draft)->space = (uint8_t)word->number;
        last_operand(draft)->flags = (uint8_t)word->keyword->detail;
    }
}

/* The parts of an address. */

static void add_base(struct draft *draft, const struct word *word)
{
    struct rtfit_sass_operand *operand = last_operand(draft);

    add_registers(draft, word, register_bits[RTFIT_SASS_REGISTER], &operand->number,
                  &operand->count);
}

static void add_index(struct draft *draft, const struct word *word)
{
    struct rtfit_sass_operand *operand = last_operand(draft);

    add_registers(draft, word, register_bits[RTFIT_SASS_UNIFORM_REGISTER], &operand->uniform_number,
                  &operand->uniform_count);
}

static void add_descriptor(struct draft *draft, const struct word *word)
{
    add_index(draft, word);
    last_operand(draft)->uniform_count = 2;
    last_operand(draft)->flags |= RTFIT_SASS_DESCRIPTOR;
}

/* One register: the odd one of the pair that the field names. */
static void add_odd_descriptor(struct draft *draft, const struct word *word)
{
    add_descriptor(draft, word);
    draft_fix(draft, word->position, 1, 0);
    last_operand(draft)->uniform_number = 1;
    last_operand(draft)->uniform_count = 1;
}

static void add_offset(struct draft *draft, const struct word *word)
{
    add_value(draft, word, true);
    last_style(draft)->offset_bits = word->length;
}

static void add_bank(struct draft *draft, const struct word *word)
{
    draft_add_field(draft, word, lane_of(draft, &last_operand(draft)->bank), 0);
}

/* What describes an operand. */

static void set_access(struct draft *draft, const struct word *word)
{
    struct rtfit_sass_operand *operand = last_operand(draft);

    operand->flags =
        (uint8_t)((operand->flags & ~(unsigned)READ_AND_WRITTEN) | word->keyword->detail);
}

static void add_flag(struct draft *draft, const struct word *word)
{
    last_operand(draft)->flags |= (uint8_t)word->keyword->detail;
}

static void add_flag_field(struct draft *draft, const struct word *word)
{
    draft_add_field(draft, word, lane_of(draft, &last_operand(draft)->flags),
                    (unsigned)__builtin_ctz(word->keyword->detail));
}

static void add_reuse(struct draft *draft, const struct word *word)
{
    if (word->position < REUSE_AT || word->position >= REUSE_AT + REUSE_BITS) {
        draft->fault = "`reuse` is not one of the control's reuse bits";
        return;
    }
    last_operand(draft)->reuse_bit = (uint8_t)(1U << (word->position - REUSE_AT));
    draft->form.reuse_bits |= last_operand(draft)->reuse_bit;
}

/* The field is exclusive-ored into this. */
static void mark_reversed(struct draft *draft, const struct word *word)
{
    (void)word;
    last_operand(draft)->number = RTFIT_SASS_PT;
}

static void forbid_rz(struct draft *draft, const struct word *word)
{
    struct rtfit_sass_form *form = &draft->form;
    bool is_uniform = last_operand(draft)->kind == RTFIT_SASS_UNIFORM_REGISTER;

    (void)word;
    if (draft_has_room(draft, form->check_count, MAX_CHECKS))
        form->checks[form->check_count++] = (struct sass_check){
            .lane = lane_of(draft, &last_operand(draft)->number),
            .excluded = is_uniform ? RTFIT_SASS_URZ : RTFIT_SASS_RZ,
        };
}

static bool has_width(struct draft *draft)
{
    if (!draft->width_lane)
        draft->fault = "a width follows neither a register nor a constant";
    return draft->width_lane != 0;
}

static void set_width(struct draft *draft, const struct word *word)
{
    uint8_t *lanes = (uint8_t *)&draft->form.prototype;

    if (has_width(draft))
        lanes[draft->width_lane] = (uint8_t)(word->number * (draft->width_in_bytes ? 4 : 1));
}

static void mark_sized(struct draft *draft, const struct word *word)
{
    struct rtfit_sass_form *form = &draft->form;

    if (has_width(draft) && draft_has_room(draft, form->sized_count, MAX_SIZED))
        form->sized[form->sized_count++] = (struct sass_sized){
            .lane = draft->width_lane,
            .unit_shift = draft->width_in_bytes ? 0 : (uint8_t)word->keyword->detail,
        };
}

static struct sass_value *last_value(struct draft *draft)
{
    if (draft->form.value_count > 0)
        return &draft->form.values[draft->form.value_count - 1];
    draft->fault = "`times` or `low` follows no number";
    return &draft->form.values[0];
}

static void scale_value(struct draft *draft, const struct word *word)
{
    if (__builtin_popcountll(word->number) == 1)
        last_value(draft)->shift = (uint8_t)__builtin_ctzll(word->number);
    else
        draft->fault = "`times` takes a power of two";
}

static void add_low_bits(struct draft *draft, const struct word *word)
{
    last_value(draft)->low_position = word->position;
    last_value(draft)->low_length = word->length;
    draft_cover(draft, word->position, word->length);
}

static void add_style(struct draft *draft, const struct word *word)
{
    last_style(draft)->flags |= (uint8_t)word->keyword->detail;
}

static void set_usual(struct draft *draft, const struct word *word)
{
    last_style(draft)->flags |= STYLE_OPTIONAL;
    last_style(draft)->usual = (uint8_t)word->number;
}

static void set_prefix(struct draft *draft, const struct word *word)
{
    last_style(draft)->prefix = word->set->names;
}

static void set_suffix(struct draft *draft, const struct word *word)
{
    last_style(draft)->suffix = word->set->names;
}

const struct keyword keyword_fixed = {"=", fix_bits};
const struct keyword keyword_modifier = {".", add_modifier};
const struct keyword keyword_width = {"x", set_width, FOLLOWS_OPERAND};

static const struct keyword keywords[] = {
    {"R", begin_register, TAKES_FIELD, RTFIT_SASS_REGISTER},
    {"UR", begin_register, TAKES_FIELD, RTFIT_SASS_UNIFORM_REGISTER},
    {"P", begin_register, TAKES_FIELD, RTFIT_SASS_PREDICATE},
    {"UP", begin_register, TAKES_FIELD, RTFIT_SASS_UNIFORM_PREDICATE},
    {"B", begin_register, TAKES_FIELD, RTFIT_SASS_BARRIER},
    {"PR", begin_plain, 0, RTFIT_SASS_PREDICATE_FILE},
    {"UPR", begin_plain, 0, RTFIT_SASS_UNIFORM_PREDICATE_FILE},
    {"unsigned", begin_unsigned, TAKES_FIELD, RTFIT_SASS_INTEGER},
    {"signed", begin_signed, TAKES_FIELD, RTFIT_SASS_INTEGER},
    {"f16", begin_unsigned, TAKES_FIELD, RTFIT_SASS_FLOAT16},
    {"f32", begin_unsigned, TAKES_FIELD, RTFIT_SASS_FLOAT32},
    {"f64", begin_unsigned, TAKES_FIELD, RTFIT_SASS_FLOAT64},
    {"target", begin_signed, TAKES_FIELD, RTFIT_SASS_TARGET},
    {"scoreboards", begin_unsigned, TAKES_FIELD, RTFIT_SASS_SCOREBOARD_SET},
    {"scoreboard", begin_named, TAKES_SET | TAKES_FIELD, RTFIT_SASS_SCOREBOARD},
    {"special", begin_named, TAKES_SET | TAKES_FIELD, RTFIT_SASS_SPECIAL_REGISTER},
    {"name", begin_named, TAKES_SET | TAKES_FIELD, RTFIT_SASS_KEYWORD},
    {"constant", begin_constant},
    {"load", begin_address, TAKES_NUMBER, RTFIT_SASS_READ},
    {"store", begin_address, TAKES_NUMBER, RTFIT_SASS_WRITTEN},
    {"update", begin_address, TAKES_NUMBER, READ_AND_WRITTEN},
    {"hint", begin_address, TAKES_NUMBER},

    {"base", add_base, FOLLOWS_OPERAND | TAKES_FIELD},
    {"index", add_index, FOLLOWS_OPERAND | TAKES_FIELD},
    {"descriptor", add_descriptor, FOLLOWS_OPERAND | TAKES_FIELD},
    {"odd_descriptor", add_odd_descriptor, FOLLOWS_OPERAND | TAKES_FIELD},
    {"offset", add_offset, FOLLOWS_OPERAND | TAKES_FIELD},
    {"bank", add_bank, FOLLOWS_OPERAND | TAKES_FIELD},
    {"indirect", add_flag, FOLLOWS_OPERAND, RTFIT_SASS_INDIRECT},

    {"out", set_access, FOLLOWS_OPERAND, RTFIT_SASS_WRITTEN},
    {"inout", set_access, FOLLOWS_OPERAND, READ_AND_WRITTEN},
    {"neg", add_flag_field, FOLLOWS_OPERAND | TAKES_FIELD, RTFIT_SASS_NEGATED},
    {"abs", add_flag_field, FOLLOWS_OPERAND | TAKES_FIELD, RTFIT_SASS_ABSOLUTE},
    {"not", add_flag_field, FOLLOWS_OPERAND | TAKES_FIELD, RTFIT_SASS_INVERTED},
    {"reuse", add_reuse, FOLLOWS_OPERAND | TAKES_FIELD},
    {"select", add_selector, FOLLOWS_OPERAND | TAKES_SET | TAKES_FIELD},
    {"reversed", mark_reversed, FOLLOWS_OPERAND},
    {"nonzero", forbid_rz, FOLLOWS_OPERAND},
    {"sized", mark_sized, FOLLOWS_OPERAND, 2},
    {"halfsized", mark_sized, FOLLOWS_OPERAND, 3},
    {"times", scale_value, FOLLOWS_OPERAND | TAKES_NUMBER},
    {"low", add_low_bits, FOLLOWS_OPERAND | TAKES_FIELD},
    {"optional", add_style, FOLLOWS_OPERAND, STYLE_OPTIONAL},
    {"usually", set_usual, FOLLOWS_OPERAND | TAKES_NUMBER},
    {"joined", add_style, FOLLOWS_OPERAND, STYLE_JOINED},
    {"displacement", add_style, FOLLOWS_OPERAND, STYLE_DISPLACEMENT},
    {"implicit", add_style, FOLLOWS_OPERAND, STYLE_IMPLICIT},
    {"enclosed", add_style, FOLLOWS_OPERAND, STYLE_ENCLOSED},
    {"prefix", set_prefix, FOLLOWS_OPERAND | TAKES_TEXT},
    {"suffix", set_suffix, FOLLOWS_OPERAND | TAKES_TEXT},

    {"from", require_from, TAKES_NUMBER},
    {"before", require_before, TAKES_NUMBER},
    {"and", extend_field, TAKES_FIELD},
    {"append", add_modifier, TAKES_TEXT, 1},
    {"async", add_property, 0, RTFIT_SASS_ASYNCHRONOUS},
    {"uniform", add_property, 0, RTFIT_SASS_UNIFORM},
    {"relative", add_property, 0, RTFIT_SASS_PC_RELATIVE},
    {"flow", set_flow, TAKES_NUMBER},
    {"reads", note_reading, TAKES_NUMBER},
    {"bytes", set_bytes, TAKES_NUMBER},
    {"unsized", mark_unsized},
    {"bfloat", mark_bfloat},
    {"alias", add_quirk, 0, QUIRK_ALIAS},
    {"conditional", add_quirk, 0, QUIRK_CONDITIONAL},
    {"texture", mark_texture, 0, QUIRK_TEXTURE},
};

const struct keyword *keyword_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (keywords[i].name[0] == name[0] && strcmp(keywords[i].name, name) == 0)
            return &keywords[i];
    }
    return NULL;
}
