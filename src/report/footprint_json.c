/* docs/footprint.md lists the keys. */
#include "report/footprint.h"

#include "base/log.h"
#include "report/json.h"

static json_t *with_caveats(json_t *array, const struct caveats *caveats, enum caveat_kind kind)
{
    for (size_t i = 0; i < caveats->list.count; i++) {
        if (caveats->list.items[i].kind == kind)
            array = json_with(array, json_text(caveats->list.items[i].text));
    }
    return array;
}

static json_t *caveats_json(const struct survey *survey, const struct estimate *estimate,
                            enum caveat_kind kind)
{
    json_t *array = with_caveats(json_array(), &survey->caveats, kind);

    if (estimate->counts_host)
        array = with_caveats(array, &survey->host_caveats, kind);
    return with_caveats(array, &estimate->caveats, kind);
}

static json_t *verdict_json(enum limit_verdict verdict)
{
    static const char *const names[] = {
        [LIMIT_HOLDS] = "holds", [LIMIT_UNPROVEN] = "not shown", [LIMIT_EXCEEDED] = "exceeded"};

    return json_text(names[verdict]);
}

static json_t *estimate_json(const struct survey *survey, const struct estimate *estimate)
{
    bool determined = estimate->reserved_bytes != NOT_RECORDED;
    uint64_t measured_bytes = estimate->peaks.sums.measured_bytes;

    return json_pack("{ss so so so so so so so sb sb so so}", "evidence",
                     evidence_name(determined ? EVIDENCE_MODELLED : EVIDENCE_NONE), "allocator",
                     json_text(estimate->model.name), "peak_requested_bytes",
                     json_quantity(estimate->requested_bytes), "peak_reserved_bytes",
                     json_quantity(estimate->reserved_bytes), "margin_bytes",
                     json_quantity(determined ? estimate->margin_bytes : NOT_RECORDED),
                     "peak_contexts_and_modules_bytes",
                     json_quantity(measured_bytes > 0 ? measured_bytes : NOT_RECORDED),
                     "peak_total_bytes", json_quantity(estimate->total_bytes), "verdict",
                     verdict_json(estimate->verdict), "total_includes_host", estimate->counts_host,
                     "what_if", estimate->is_what_if, "missing",
                     caveats_json(survey, estimate, CAVEAT_MISSING), "notes",
                     caveats_json(survey, estimate, CAVEAT_NOTE));
}

static json_t *host_json(const struct survey *survey)
{
    struct host_part parts[HOST_PART_COUNT];

    if (survey->host_peak_bytes == NOT_RECORDED)
        return json_null();
    json_t *object = json_object();

    host_parts(&survey->host_peak, parts);
    for (size_t i = 0; i < HOST_PART_COUNT; i++)
        object =
            json_merged(object, json_pack("{so}", parts[i].key, json_quantity(parts[i].bytes)));
    return object;
}

static json_t *summary_json(const struct footprint *footprint)
{
    const struct survey *survey = &footprint->survey;
    json_t *allocators = json_array();

    for (size_t i = 0; i < footprint->estimate_count; i++)
        allocators = json_with(allocators, estimate_json(survey, &footprint->estimates[i]));
    return json_pack("{so so so so so so so}", "observed_peak_reserved_bytes",
                     json_quantity(survey->observed_peak_bytes), "peak_host_bytes",
                     json_quantity(survey->host_peak_bytes), "host", host_json(survey),
                     "limit_bytes", json_quantity(footprint->request.limit.bytes), "verdict",
                     verdict_json(footprint->verdict), "holds",
                     footprint->verdict == LIMIT_NONE
                         ? json_null()
                         : json_boolean(footprint->verdict == LIMIT_HOLDS),
                     "allocators", allocators);
}

static json_t *group_json(const struct memory_group *group)
{
    return json_pack("{ss ss so}", "api", allocation_api_name(group->api), "kind",
                     memory_kind_name(group->kind), "device", json_quantity(group->device));
}

static json_t *groups_json(const struct footprint *footprint)
{
    json_t *array = json_array();

    for (size_t i = 0; i < footprint->workload.groups.count; i++) {
        const struct memory_group *group = &footprint->workload.groups.items[i];
        bool buffers = kind_is_buffer(group->kind);

        if (!buffers && footprint->explanation.groups[i].peak_reserved_bytes == 0)
            continue;
        json_t *peaks =
            json_pack("{so so}", "peak_requested_bytes",
                      json_quantity(buffers ? group->peak_requested_bytes : 0),
                      "peak_reserved_bytes", json_quantity(group_reserved_bytes(footprint, i)));

        array = json_with(array, json_merged(group_json(group), peaks));
    }
    return array;
}

static json_t *class_json(const struct allocator_model *model, size_t index,
                          const struct class_usage *usage)
{
    bool bounded =
        index < model->class_count && model->classes[index].up_to_bytes < MODEL_MAX_BYTES;

    return json_pack("{so so so so so so so so}", "up_to_bytes",
                     json_quantity(bounded ? model->classes[index].up_to_bytes : NOT_RECORDED),
                     "buffers", json_quantity(usage->blocks), "pools", json_quantity(usage->pools),
                     "reserved_bytes", json_quantity(usage->reserved_bytes), "requested_bytes",
                     json_quantity(usage->requested_bytes), "rounding_bytes",
                     json_quantity(usage->rounding_bytes), "empty_bytes",
                     json_quantity(usage->unused_bytes), "fragmentation_bytes",
                     json_quantity(class_fragmentation_bytes(usage)));
}

static json_t *sites_json(const struct site_ranking *ranking, bool with_blocks)
{
    json_t *array = json_array();

    for (size_t i = 0; i < ranking->site_count; i++) {
        const struct site_tally *site = &ranking->sites[i];
        json_t *item = json_pack("{so so so}", "stack", json_text(site->stack), "buffers",
                                 json_quantity(site->count), "requested_bytes",
                                 json_quantity(site->requested_bytes));

        if (with_blocks)
            item =
                json_merged(item, json_pack("{so}", "rounded_bytes", json_quantity(site->weight)));
        array = json_with(array, item);
    }
    return array;
}

static json_t *peak_json(const struct footprint *footprint)
{
    const struct explanation *why = &footprint->explanation;
    const struct allocator_model *model = &footprint->estimates[0].model;

    if (footprint->estimates[0].reserved_bytes == NOT_RECORDED)
        return json_null();
    json_t *classes = json_array();

    for (size_t i = 0; i <= model->class_count; i++) {
        if (why->classes[i].pools > 0)
            classes = json_with(classes, class_json(model, i, &why->classes[i]));
    }
    return json_pack(
        "{so so so so so so so so}", "time_ns",
        json_quantity(footprint->startup_ns == NOT_RECORDED ? NOT_RECORDED : why->time_ns),
        "requested_bytes", json_quantity(why->requested_bytes), "rounding_bytes",
        json_quantity(why->rounding_bytes), "empty_bytes", json_quantity(why->unused_bytes),
        "fragmentation_bytes", json_quantity(why->fragmentation_bytes), "context_bytes",
        json_quantity(why->context_bytes), "classes", classes, "sites",
        sites_json(&why->at_peak, true));
}

static json_t *ranking_json(const struct site_ranking *ranking, bool recorded)
{
    if (!recorded)
        return json_null();
    return json_pack("{so so so}", "buffers", json_quantity(ranking->count), "requested_bytes",
                     json_quantity(ranking->requested_bytes), "sites", sites_json(ranking, false));
}

static json_t *advice_json(const struct footprint *footprint)
{
    static const char *const kinds[] = {
        [ADVICE_MERGE] = "merge", [ADVICE_RESIZE] = "resize", [ADVICE_ARENA] = "arena"};

    if (footprint->advice_left_out)
        return json_null();
    json_t *array = json_array();

    for (size_t i = 0; i < footprint->advice.count; i++) {
        const struct advice *advice = &footprint->advice.items[i];

        array = json_with(
            array,
            json_pack(
                "{ss so so so so so so}", "kind", kinds[advice->kind], "stack",
                json_text(advice->stack), "buffers", json_quantity(advice->buffers), "from_bytes",
                json_quantity(advice->kind == ADVICE_ARENA ? NOT_RECORDED : advice->from_bytes),
                "to_bytes", json_quantity(advice->to_bytes), "saving_bytes",
                json_quantity(advice->saving_bytes), "peak_reserved_bytes",
                json_quantity(advice->reserved_bytes)));
    }
    return array;
}

static json_t *details_json(const struct footprint *footprint)
{
    const struct explanation *why = &footprint->explanation;
    const struct run_info *run = footprint->run;

    return json_pack("{so so so so so so so so}", "file",
                     json_text(run ? recording_name(footprint->recording) : NULL), "run",
                     json_quantity(run ? run->id : NOT_RECORDED), "memories",
                     groups_json(footprint), "at_peak", peak_json(footprint), "leaks",
                     ranking_json(&why->leaks, run), "startup_ns",
                     json_quantity(footprint->startup_ns), "after_startup",
                     ranking_json(&why->after_startup, footprint->startup_ns != NOT_RECORDED),
                     "advice", advice_json(footprint));
}

static bool add_call(const struct footprint_call *call, void *context, struct rtfit_error *error)
{
    json_t *item = json_pack(
        "{so so ss so so so}", "time_ns", json_quantity(call->step->time_ns), "process",
        json_quantity(call->process), "call", step_action_name(call->step->action), "bytes",
        json_quantity(call->step->bytes), "requested_bytes", json_quantity(call->requested_bytes),
        "reserved_bytes", json_quantity(call->reserved_bytes));

    return json_array_append_new(context, json_merged(item, group_json(call->group))) == 0 ||
           FAIL_NO_MEMORY(error);
}

/* JSON is read by programs, and whoever runs them must still hear of it. */
static void warn_of_missing_evidence(const struct footprint *footprint)
{
    for (size_t i = 0; i < footprint->estimate_count; i++) {
        if (footprint->estimates[i].evidence_missing) {
            log_warning("evidence is missing, so the figures may be too low; see \"missing\"");
            return;
        }
    }
}

json_t *json_footprint(const struct footprint *footprint)
{
    json_t *object = estimate_json(&footprint->survey, &footprint->estimates[0]);

    return json_merged(json_merged(object, summary_json(footprint)), details_json(footprint));
}

bool footprint_print_json(const struct footprint *footprint, bool calls, FILE *out,
                          struct rtfit_error *error)
{
    json_t *object = json_footprint(footprint);

    warn_of_missing_evidence(footprint);
    if (calls)
        object = json_merged(object, json_pack("{s[]}", "calls"));
    if (calls &&
        !footprint_each_call(footprint, add_call, json_object_get(object, "calls"), error)) {
        json_decref(object);
        return false;
    }
    return json_print(object, out, error);
}
