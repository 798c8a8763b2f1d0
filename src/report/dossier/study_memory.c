/* A program's memory, and the limit that is asked of it. */
#include "report/dossier/assembly.h"

#include <stdlib.h>
#include <string.h>

#include "report/footprint.h"

#define TIMELINE_COLUMNS 500

static bool choose_recordings(struct dossier *dossier, struct studied_program *program,
                              struct rtfit_error *error)
{
    const struct recordings *all = &program->recordings;
    bool any_traced = false;

    for (size_t i = 0; i < all->count; i++)
        any_traced |= recording_is_traced(all->items[i]);
    for (size_t i = 0; any_traced && i < all->count; i++) {
        struct recording *recording = all->items[i];

        if (!footprint_needs(all->items, all->count, i))
            dossier_remark(dossier, REMARK_ASSUMPTION, program->name,
                           "%s gives the traffic alone, and the other files give the memory",
                           recording_name(recording));
        else if (!ARRAY_PUSH(&program->traced, recording, error))
            return false;
    }
    return true;
}

static void add_caveats(struct dossier *dossier, const char *subject, const struct caveats *caveats)
{
    for (size_t i = 0; i < caveats->list.count; i++) {
        const struct caveat *caveat = &caveats->list.items[i];

        dossier_remark(dossier, caveat->kind == CAVEAT_MISSING ? REMARK_MISSING : REMARK_ASSUMPTION,
                       subject, "%s", caveat->text);
    }
}

static void add_remarks(struct dossier *dossier, const struct studied_program *program)
{
    const struct footprint *footprint = &program->footprint;
    const struct site_ranking *late = &footprint->explanation.after_startup;
    const struct site_ranking *leaks = &footprint->explanation.leaks;

    add_caveats(dossier, program->name, &footprint->survey.caveats);
    for (size_t i = 0; i < footprint->estimate_count; i++) {
        if (footprint->estimates[i].counts_host)
            add_caveats(dossier, program->name, &footprint->survey.host_caveats);
        add_caveats(dossier, program->name, &footprint->estimates[i].caveats);
    }
    if (footprint->estimates[0].is_default)
        dossier_remark(dossier, REMARK_ASSUMPTION, program->name,
                       "the allocator model is %s, the default; see --allocator",
                       footprint->estimates[0].model.name);
    if (late->count > 0)
        dossier_remark(dossier, REMARK_WARNING, program->name,
                       "%s allocation%s after start-up (the first %s; see --startup)",
                       format_count(late->count).text, plural(late->count),
                       format_duration(footprint->startup_ns).text);
    if (leaks->count > 0)
        dossier_remark(dossier, REMARK_WARNING, program->name,
                       "leaked, or still held when the trace ended: %s buffer%s, %s",
                       format_count(leaks->count).text, plural(leaks->count),
                       format_bytes(leaks->requested_bytes).text);
}

static void judge_limit(struct dossier *dossier, const struct studied_program *program,
                        const struct estimate *estimate)
{
    uint64_t limit_bytes = program->footprint.request.limit.bytes;
    /* A part of the total is a figure only where it decides the verdict. */
    bool partial = estimate->verdict == LIMIT_UNPROVEN && estimate->total_bytes == NOT_RECORDED;
    char sentence[512] = "";
    FILE *out = fmemopen(sentence, sizeof(sentence) - 1, "w");

    dossier->out_of_memory |= !out;
    if (out) {
        print_limit_verdict(estimate, limit_bytes, out);
        fclose(out);
    }
    dossier_require(
        dossier, (struct requirement){
                     "memory", program->name,
                     dossier_text(dossier, "Peak memory under %s", estimate->model.name),
                     MEASURE_BYTES, partial ? NOT_RECORDED : estimate->counted_bytes, limit_bytes,
                     estimate->verdict == LIMIT_HOLDS ? STANDING_HOLDS : STANDING_NOT_SHOWN,
                     partial ? EVIDENCE_NONE : EVIDENCE_MODELLED, false,
                     dossier_text(dossier, "%.*s", (int)strcspn(sentence, "\n"), sentence)});
}

bool prepare_memory(struct dossier *dossier, const struct dossier_request *request,
                    struct studied_program *program, struct rtfit_error *error)
{
    struct footprint_request *asked = &program->footprint.request;

    if (!choose_recordings(dossier, program, error))
        return false;
    *asked = request->footprint;
    asked->recordings = program->traced.items;
    asked->recording_count = program->traced.count;
    if (program->task)
        task_footprint_request(program->task, asked);
    return true;
}

bool compute_memory(struct studied_program *program, struct rtfit_error *error)
{
    struct footprint *footprint = &program->footprint;
    struct footprint_request asked = footprint->request;

    program->has_footprint = asked.recording_count > 0;
    return !program->has_footprint ||
           (footprint_compute(&asked, footprint, error) &&
            (!footprint->run ||
             memory_timeline_make(footprint, TIMELINE_COLUMNS, &program->timeline, error)));
}

void judge_memory(struct dossier *dossier, const struct studied_program *program)
{
    const struct footprint *footprint = &program->footprint;
    uint64_t limit_bytes = footprint->request.limit.bytes;

    if (program->has_footprint)
        add_remarks(dossier, program);
    if (limit_bytes == NOT_RECORDED)
        return;
    for (size_t i = 0; i < footprint->estimate_count; i++)
        judge_limit(dossier, program, &footprint->estimates[i]);
    if (!program->has_footprint)
        dossier_require(dossier, (struct requirement){"memory", program->name, "Peak memory",
                                                      MEASURE_BYTES, NOT_RECORDED, limit_bytes,
                                                      STANDING_NOT_SHOWN, EVIDENCE_NONE, false,
                                                      "Allocations were not recorded."});
}
