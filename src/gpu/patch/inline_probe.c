/* What every inline probe begins and ends with. */
#include "gpu/patch/probes.h"

bool inline_probe_begin(struct inline_probe *probe, struct site *site,
                        const struct request *request, struct scratch_wanted wanted)
{
    const struct rtfit_sass_instruction *instruction = request_instruction(site->patch, request);
    enum rtfit_threads threads = request->probe.site.threads;
    struct request_reads reads = request_reads(site->patch, request);
    struct rtfit_sass_registers keep = reads.named;
    unsigned last_predicate = wanted.predicates;

    keep.predicates = 0;
    set_add(&keep, &reads.operands);
    wanted.predicates += threads_need_predicate(instruction, threads);
    wanted.predicate_copy = reads.predicate_copy;
    *probe = (struct inline_probe){.site = site, .code = site->code, .request = request};
    site_prepare(site, request);
    if (!scratch_take(&probe->scratch, site, wanted, &keep))
        return false;
    probe->reader = (struct value_reader){
        .code = site->code,
        .instruction = instruction,
        .frame_bytes = probe->scratch.frame_bytes,
        .predicate_copy = probe->scratch.predicate_copy,
        .spare = probe->scratch.predicates[0],
    };
    probe->selected =
        threads_select(&probe->reader, threads, probe->scratch.predicates[last_predicate],
                       probe->scratch.pairs[0]);
    return true;
}

void inline_probe_end(const struct inline_probe *probe)
{
    scratch_release(&probe->scratch, probe->site);
}

unsigned elect_lowest(struct assembler *code, unsigned selected, unsigned mask, unsigned lower,
                      unsigned predicate)
{
    asm_special(code, lower, SPECIAL_LOWER_LANES);
    if (selected == PT) {
        asm_test(code, predicate, lower, lower, from_register(mask));
        return NOT | predicate;
    }
    asm_logic(code, lower, lower, from_register(mask), LOGIC_A_AND_B);
    asm_compare(code, predicate, COMPARE_EQUAL, lower, RZ, selected);
    return predicate;
}
