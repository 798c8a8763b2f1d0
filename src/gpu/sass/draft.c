#include "gpu/sass/draft.h"

#include <string.h>

#include "base/number.h"

#define SHORT_OPCODE_BITS 9

bool draft_has_room(struct draft *draft, size_t count, size_t limit)
{
    if (count >= limit)
        draft->fault = "it has more fields, modifiers or operands than a form can hold";
    return count < limit;
}

void draft_fix(struct draft *draft, unsigned position, unsigned length, uint64_t value)
{
    struct sass_pattern *pattern = &draft->form.pattern;
    uint64_t known = bits_get(pattern->mask, position, length);

    if ((bits_get(pattern->value, position, length) ^ value) & known)
        draft->rejected = true;
    bits_put(pattern->mask, position, length, UINT64_MAX);
    bits_put(pattern->value, position, length, value);
}

void draft_cover(struct draft *draft, unsigned position, unsigned length)
{
    bits_put(draft->covered, position, length, UINT64_MAX);
}

void draft_add_field(struct draft *draft, const struct word *word, size_t lane, unsigned shift)
{
    struct rtfit_sass_form *form = &draft->form;

    if (word->length + shift > 8 || word->position % 64 + word->length > 64) {
        draft->fault = "a field other than a number must fit a byte, on one side of bit 64";
        return;
    }
    if (!draft_has_room(draft, form->field_count, MAX_FIELDS))
        return;
    form->fields[form->field_count++] = (struct sass_field){
        .position = word->position,
        .mask = (uint8_t)low_bits(word->length),
        .shift = (uint8_t)shift,
        .lane = (uint16_t)lane,
    };
    draft_cover(draft, word->position, word->length);
}

void draft_start(struct draft *draft, unsigned sm, const struct sass_name *name, unsigned opcode)
{
    memset(draft, 0, sizeof(*draft));
    draft->sm = sm;
    draft->form.opcode = name;
    draft_fix(draft, 0, opcode >> SHORT_OPCODE_BITS ? OPCODE_BITS : SHORT_OPCODE_BITS, opcode);
    draft_cover(draft, GUARD_AT, GUARD_INVERTED_AT + 1 - GUARD_AT);
    draft_cover(draft, STALL_AT, REUSE_AT + REUSE_BITS - STALL_AT);
}

void draft_apply(struct draft *draft, const struct word *word)
{
    if ((word->keyword->syntax & FOLLOWS_OPERAND) && draft->form.prototype.operand_count == 0)
        draft->fault = "a word that describes an operand comes before the first";
    else
        word->keyword->apply(draft, word);
}

/* The greatest value that the fields can leave in a lane. */
static unsigned lane_limit(const struct rtfit_sass_form *form, size_t lane)
{
    unsigned limit = 0;

    for (size_t i = 0; i < form->field_count; i++) {
        if (form->fields[i].lane == lane)
            limit |= (unsigned)form->fields[i].mask << form->fields[i].shift;
    }
    return limit;
}

/* Most sets name every value, and need no check. */
static void add_check(struct draft *draft, const struct sass_set *set, size_t lane)
{
    struct rtfit_sass_form *form = &draft->form;
    unsigned limit = lane_limit(form, lane);
    unsigned value = 0;

    while (value <= limit && set_has(set, value))
        value++;
    if (value <= limit && draft_has_room(draft, form->check_count, MAX_CHECKS))
        form->checks[form->check_count++] = (struct sass_check){set, (uint16_t)lane};
}

static void add_checks(struct draft *draft)
{
    const struct rtfit_sass_form *form = &draft->form;

    for (size_t i = 0; i < form->modifier_count; i++)
        add_check(draft, form->modifiers[i], offsetof(struct rtfit_sass_instruction, modifiers[i]));
    for (size_t i = 0; i < form->prototype.operand_count; i++) {
        if (form->styles[i].selectors)
            add_check(draft, form->styles[i].selectors,
                      offsetof(struct rtfit_sass_instruction, operands[i].selector));
    }
}

static void settle_sizes(struct draft *draft)
{
    struct rtfit_sass_form *form = &draft->form;
    uint8_t *lanes = (uint8_t *)&form->prototype;
    bool has_size = draft->has_sizing_modifier || draft->fixed_bytes;

    if (form->sized_count && !has_size)
        draft->fault = "an operand is `sized`, but nothing gives a size";
    if (has_size && form->prototype.space && !draft->is_unsized &&
        draft_has_room(draft, form->sized_count, MAX_SIZED))
        form->sized[form->sized_count++].lane =
            offsetof(struct rtfit_sass_instruction, access_bytes);
    if (!draft->fixed_bytes)
        return;
    for (size_t i = 0; i < form->sized_count; i++)
        lanes[form->sized[i].lane] =
            (uint8_t)divide_up(draft->fixed_bytes, UINT64_C(1) << form->sized[i].unit_shift);
    form->sized_count = 0;
}

static void mark_decorated(struct rtfit_sass_form *form)
{
    for (size_t i = 0; i < form->prototype.operand_count; i++) {
        struct sass_style *style = &form->styles[i];

        if (style->prefix || style->suffix || style->selectors)
            style->flags |= STYLE_DECORATED;
    }
}

void draft_finish(struct draft *draft)
{
    struct sass_pattern *pattern = &draft->form.pattern;

    if (bits_get(pattern->mask, 0, OPCODE_BITS) != OPCODE_COUNT - 1)
        draft->fault = "nothing fixes bits 9 to 11 of its opcode";
    pattern->mask[0] |= ~draft->covered[0];
    pattern->mask[1] |= ~draft->covered[1];
    add_checks(draft);
    settle_sizes(draft);
    mark_decorated(&draft->form);
}
