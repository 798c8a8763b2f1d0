/* Finds registers for an inline probe: dead ones first, then fresh ones, then by spilling. */
#include "gpu/patch/site.h"

#define ALL_PREDICATES ((1U << PT) - 1)
#define EVEN_BITS UINT64_C(0x5555555555555555)

struct picker {
    struct scratch *scratch;
    struct site *site;
    /* Those that hold nothing, and those that can be spilled. */
    struct rtfit_sass_registers unused;
    struct rtfit_sass_registers victims;
};

/* A device function has no fresh ones: any register may be its caller's. */
static uint32_t register_limit(const struct rtfit_patch *patch)
{
    if (!patch->function->is_kernel || patch->survey.resizes_registers)
        return patch->survey.registers;
    return at_least(patch->survey.registers, patch->ceilings.preferred);
}

/* Fresh registers are the highest, so the lowest is a dead one wherever there is one. */
static bool find_lowest(const struct rtfit_sass_registers *set, unsigned width, unsigned *number)
{
    for (unsigned i = 0; i < GENERAL_WORDS; i++) {
        uint64_t bits = set->general[i];

        if (width == 2)
            bits &= bits >> 1 & EVEN_BITS;
        if (bits) {
            *number = i * 64 + (unsigned)__builtin_ctzll(bits);
            return true;
        }
    }
    return false;
}

static bool pick(struct picker *picker, unsigned width, unsigned *first)
{
    struct scratch *scratch = picker->scratch;
    struct needs *needs = &picker->site->patch->result.needs;
    struct rtfit_sass_registers taken = {0};

    if (!find_lowest(&picker->unused, width, first) && !find_lowest(&picker->victims, width, first))
        return false;
    for (unsigned number = *first; number < *first + width; number++) {
        if (!set_has_general(&picker->unused, number))
            scratch->spilled[scratch->spilled_count++] = number;
        set_add_general(&taken, number);
    }
    set_remove(&picker->unused, &taken);
    set_remove(&picker->victims, &taken);
    needs->registers = at_least(needs->registers, *first + width + RESERVED_REGISTERS);
    return true;
}

/* At most two predicates are kept, so there are always enough. */
static void pick_predicates(struct scratch *scratch, struct site *site, unsigned count,
                            unsigned keep)
{
    unsigned unused = ALL_PREDICATES & ~(site->live.predicates | site->pending.predicates | keep);
    unsigned others = ALL_PREDICATES & ~unused & ~keep;

    for (unsigned i = 0; i < count; i++) {
        unsigned number = (unsigned)__builtin_ctz(unused ? unused : others);

        scratch->predicates[i] = number;
        scratch->borrowed_predicates |= others & 1U << number;
        unused &= ~(1U << number);
        others &= ~(1U << number);
    }
    if (scratch->borrowed_predicates & site->pending.predicates)
        site_drain(site);
}

static bool pick_registers(struct scratch *scratch, struct site *site, struct scratch_wanted wanted,
                           const struct rtfit_sass_registers *keep)
{
    struct picker picker = {.scratch = scratch, .site = site};
    bool ok = true;

    picker.victims = usable_registers(register_limit(site->patch));
    set_remove(&picker.victims, keep);
    set_remove(&picker.victims, &site->patch->survey.warpgroup);
    set_remove(&picker.victims, &site->patch->residents.all);
    picker.unused = picker.victims;
    set_remove(&picker.unused, &site->live);
    set_remove(&picker.unused, &site->pending);
    for (unsigned i = 0; ok && i < wanted.pairs; i++)
        ok = pick(&picker, 2, &scratch->pairs[i]);
    for (unsigned i = 0; ok && i < wanted.singles; i++)
        ok = pick(&picker, 1, &scratch->singles[i]);
    if (ok && (wanted.predicate_copy || scratch->borrowed_predicates))
        ok = pick(&picker, 1, &scratch->predicate_copy);
    return ok;
}

bool scratch_take(struct scratch *scratch, struct site *site, struct scratch_wanted wanted,
                  const struct rtfit_sass_registers *keep)
{
    *scratch = (struct scratch){.predicate_copy = RZ};
    site_settle(site);
    pick_predicates(scratch, site, wanted.predicates, keep->predicates);
    if (!pick_registers(scratch, site, wanted, keep)) {
        patch_refuse_at(site->patch, site->index, "the probe reads too many of its registers");
        return false;
    }
    scratch->frame_bytes = frame_aligned(scratch->spilled_count * (uint32_t)sizeof(uint32_t));
    if (scratch->spilled_count > 0)
        site_push_frame(site, scratch->frame_bytes, 0);
    for (unsigned i = 0; i < scratch->spilled_count; i++)
        asm_store_stack(site->code, i * (uint32_t)sizeof(uint32_t), scratch->spilled[i]);
    if (scratch->predicate_copy != RZ)
        asm_read_predicates(site->code, scratch->predicate_copy,
                            wanted.predicate_copy ? ALL_PREDICATES : scratch->borrowed_predicates);
    return true;
}

void scratch_release(const struct scratch *scratch, struct site *site)
{
    if (scratch->borrowed_predicates)
        asm_write_predicates(site->code, scratch->predicate_copy, scratch->borrowed_predicates);
    for (unsigned i = 0; i < scratch->spilled_count; i++)
        asm_load_stack(site->code, scratch->spilled[i], i * (uint32_t)sizeof(uint32_t));
    if (scratch->spilled_count > 0)
        site_pop_frame(site, scratch->frame_bytes);
}
