/* A launch gate for each CUDA or OpenCL accelerator, charged by the recordings of its tasks. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/units.h"
#include "target/enforcer/preparation.h"
#include "target/gate/planned.h"

/* A step's context, in one block. */
struct prepared_gate {
    struct gate_state state;
    struct charge charges[];
};

/* It asks nothing of the machine. */
static bool probe(const char *root, struct rtfit_error *error)
{
    (void)root;
    (void)error;
    return true;
}

static bool put(const struct apply_step *step, const struct apply_request *request,
                struct rtfit_error *error)
{
    const struct prepared_gate *gate = step->context;

    (void)request;
    return gate_put(step->undo.items[1], &gate->state, error);
}

static bool add_gate(struct preparation *work, const char *path, const struct gate_state *state,
                     struct rtfit_error *error)
{
    size_t bytes = state->charges.count * sizeof(struct charge);

    if (!add_step(work,
                  WORDS("put-gate", path, gate_api_name(state->api),
                        word_of("rate=%" PRIu64 "B/s", state->setting.bytes_per_s).text,
                        word_of("bucket=%" PRIu64 "B", state->setting.burst_bytes).text,
                        word_of("commands=%zu", state->charges.count).text),
                  WORDS("remove-gate", path), error))
        return false;
    struct prepared_gate *gate = malloc(sizeof(*gate) + bytes);

    if (!gate)
        return FAIL_NO_MEMORY(error);
    gate->state = *state;
    gate->state.charges.items = gate->charges;
    for (size_t i = 0; i < state->charges.count; i++)
        gate->charges[i] = state->charges.items[i];
    newest_step(work)->perform = put;
    newest_step(work)->context = gate;
    return true;
}

static struct word describe(const struct gate_setting *setting)
{
    return word_of("%s, bucket %s", format_bandwidth(setting->bytes_per_s).text,
                   format_bytes(setting->burst_bytes).text);
}

static bool limit_launches(struct preparation *work, const struct plan_accelerator *accelerator,
                           struct rtfit_error *error)
{
    struct gate_state state;
    struct enforced_limit limit = limit_on(work, accelerator->name, CHANNELS);
    struct stat status;
    bool ok = gate_state_of_plan(work->plan, accelerator, &state, error) &&
              gate_path_of_plan(work->plan, accelerator, work->request->state, &limit.place, error);

    limit.planned_bytes_per_s = state.setting.bytes_per_s;
    limit.bytes_per_s = state.setting.bytes_per_s;
    limit.setting = state.setting.bytes_per_s;
    limit.index = state.setting.burst_bytes;
    text_copy(limit.setting_text, sizeof(limit.setting_text), describe(&state.setting).text);

    if (ok && lstat(limit.place.text, &status) == 0) {
        error_set(error, 0, "%s is there already, and a restore would lose it; remove it",
                  limit.place.text);
        ok = tolerate(work, error);
    }
    ok = ok && add_gate(work, limit.place.text, &state, error) && add_limit(work, &limit, error) &&
         add_caveat(work, error,
                    "%s is limited only for programs that are started with 'rtfit run "
                    "--gate %s'",
                    limit.subject, limit.place.text);
    free(state.charges.items);
    return ok;
}

static bool read_back(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error)
{
    struct gate_state state;
    bool ok = gate_read(limit->place.text, &state, error);
    const struct gate_counts *counts = &state.counts;

    free(state.charges.items);
    if (!ok)
        return false;
    /* No gate has a rate of 0. */
    found->setting = state.setting.burst_bytes == limit->index ? state.setting.bytes_per_s : 0;
    text_copy(found->text, sizeof(found->text), describe(&state.setting).text);
    if (counts->commands == 0)
        text_copy(found->remark, sizeof(found->remark), "no command has come to the gate yet");
    else
        snprintf(found->remark, sizeof(found->remark),
                 "%s commands have passed, of which %s waited and %s were not in the recordings",
                 format_count(counts->commands).text, format_count(counts->delayed_commands).text,
                 format_count(counts->unrecorded_commands).text);
    if (counts->escaped_commands > 0)
        snprintf(found->fault, sizeof(found->fault), "%s command%s ran without passing the gate",
                 format_count(counts->escaped_commands).text, plural(counts->escaped_commands));
    return true;
}

const struct enforcer gate_enforcer = {
    .name = "gate",
    .automatic = true,
    .probe = probe,
    .limit_launches = limit_launches,
    .read_back = read_back,
};
