#include "target/gate/gate.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/units.h"
#include "target/gate/shared.h"
#include "target/gpu/protocol.h"
#include "target/gpu/tool_file.h"
#include "target/helper_path.h"
#include "target/trace/environment.h"

/* Whoever changes the gate holds a lock on its file, which ends with the process. */
struct open_gate {
    int file;
    struct gate_file *gate;
};

const char *gate_api_name(enum gate_api api)
{
    return api == GATE_CUDA ? "cuda" : "opencl";
}

bool gate_check(const struct gate_state *state, struct rtfit_error *error)
{
    const struct charge *charges = state->charges.items;

    if (state->api != GATE_CUDA && state->api != GATE_OPENCL)
        return FAIL(error, "a gate is for cuda or for opencl");
    if (state->setting.bytes_per_s == 0)
        return FAIL(error, "a gate of 0 B/s lets nothing through; give it a bandwidth");
    if (charges_largest(charges, state->charges.count) == 0)
        return FAIL(error, "no recorded command has any traffic, so the gate would charge nothing; "
                           "record the program with --accelerator-event");
    if (state->charges.count > GATE_MAX_CHARGES)
        return FAIL(error,
                    "the commands have %s different names and sizes, and a gate holds %d; record "
                    "fewer kinds of input",
                    format_count(state->charges.count).text, GATE_MAX_CHARGES);
    for (size_t i = 1; i < state->charges.count; i++) {
        if (charges[i - 1].name_hash > charges[i].name_hash ||
            (charges[i - 1].name_hash == charges[i].name_hash &&
             charges[i - 1].size >= charges[i].size))
            return FAIL(error, "the gate's charges are not in the order of their names and sizes");
    }
    return true;
}

static bool open_gate(const char *path, bool writable, struct open_gate *opened,
                      struct rtfit_error *error)
{
    opened->file = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
    if (opened->file < 0)
        return FAIL_ERRNO(error, "cannot %s the gate %s", writable ? "use" : "read", path);
    while (flock(opened->file, writable ? LOCK_EX : LOCK_SH) != 0 && errno == EINTR)
        continue;
    opened->gate = gate_map(opened->file, writable);
    if (opened->gate)
        return true;
    if (errno == EBADMSG)
        error_set(error, 0, "%s is not a gate that this rtfit knows; give another path", path);
    else
        error_set(error, errno, "cannot map the gate %s", path);
    close(opened->file);
    return false;
}

static void close_gate(const struct open_gate *opened)
{
    gate_unmap(opened->gate);
    close(opened->file);
}

static void fill_terms(struct gate_terms *terms, const struct gate_state *state)
{
    terms->setting = state->setting;
    terms->charge_count = state->charges.count;
    memcpy(terms->charges, state->charges.items, state->charges.count * sizeof(struct charge));
}

/* Of two that make the same gate at once, one fails with EEXIST: never are there two buckets. */
static bool create(const char *path, const struct gate_state *state, struct rtfit_error *error)
{
    struct gate_file *gate = calloc(1, sizeof(*gate));
    char draft[PATH_MAX + 32];

    if (!gate)
        return FAIL_NO_MEMORY(error);
    memcpy(gate->magic, GATE_MAGIC, sizeof(GATE_MAGIC));
    gate->version = GATE_FORMAT_VERSION;
    gate->api = state->api;
    fill_terms(&gate->terms[0], state);
    snprintf(draft, sizeof(draft), "%s.%d", path, gettid());
    bool ok = file_replace(draft, gate, sizeof(*gate), error) &&
              (link(draft, path) == 0 || FAIL_ERRNO(error, "cannot make the gate %s", path));

    unlink(draft);
    free(gate);
    return ok;
}

static bool terms_are(const struct gate_terms *terms, const struct gate_state *state)
{
    return terms->setting.bytes_per_s == state->setting.bytes_per_s &&
           terms->setting.burst_bytes == state->setting.burst_bytes &&
           terms->charge_count == state->charges.count &&
           memcmp(terms->charges, state->charges.items,
                  terms->charge_count * sizeof(struct charge)) == 0;
}

static bool change(struct gate_file *gate, const char *path, const struct gate_state *state,
                   struct rtfit_error *error)
{
    if (gate->api != state->api)
        return FAIL(error, "the gate %s is for %s, not %s; remove it, or give another path", path,
                    gate_api_name(gate->api), gate_api_name(state->api));
    gate->removed = false;
    if (terms_are(&gate->terms[gate->edition % 2], state))
        return true;
    fill_terms(&gate->terms[(gate->edition + 1) % 2], state);
    /* The bucket starts empty, and the commands that wait line up again. */
    gate->full_ns = clock_now_ns() + min_u64(scale_u64(state->setting.burst_bytes, NS_PER_S,
                                                       state->setting.bytes_per_s),
                                             INT64_MAX / 4);
    gate->edition++;
    return true;
}

bool gate_put(const char *path, const struct gate_state *state, struct rtfit_error *error)
{
    struct open_gate opened;

    if (!gate_check(state, error))
        return false;
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        if (create(path, state, error))
            return true;
        if (error->system_error != EEXIST)
            return false;
    }
    if (!open_gate(path, true, &opened, error))
        return false;
    bool ok = change(opened.gate, path, state, error);

    close_gate(&opened);
    return ok;
}

bool gate_read(const char *path, struct gate_state *state, struct rtfit_error *error)
{
    struct open_gate opened;

    *state = (struct gate_state){0};
    if (!open_gate(path, false, &opened, error))
        return false;
    const struct gate_terms *terms = &opened.gate->terms[opened.gate->edition % 2];
    const _Atomic uint64_t *counts = opened.gate->counts;
    bool ok = !opened.gate->removed;

    if (!ok)
        error_set(error, ENOENT, "the gate %s was removed", path);
    state->api = opened.gate->api;
    state->setting = terms->setting;
    state->counts = (struct gate_counts){counts[GATE_PROCESSES],      counts[GATE_COMMANDS],
                                         counts[GATE_UNRECORDED],     counts[GATE_DELAYED],
                                         counts[GATE_ESCAPED],        counts[GATE_CHARGED_BYTES],
                                         counts[GATE_LARGEST_CHARGE], counts[GATE_WAITED_NS]};
    for (size_t i = 0; ok && i < terms->charge_count; i++)
        ok = ARRAY_PUSH(&state->charges, terms->charges[i], error);
    close_gate(&opened);
    return ok;
}

bool gate_remove(const char *path, struct rtfit_error *error)
{
    struct open_gate opened;

    if (!open_gate(path, true, &opened, error))
        return error->system_error == ENOENT;
    /* In this order, a crash leaves no program waiting at a gate that nobody can reach. */
    opened.gate->removed = true;
    bool ok = unlink(path) == 0 || errno == ENOENT || FAIL_ERRNO(error, "cannot remove %s", path);

    opened.gate->removed = ok;
    close_gate(&opened);
    return ok;
}

bool gate_environment(const char *path, char *const *hooks, struct word_list *environment,
                      struct rtfit_error *error)
{
    struct open_gate opened;
    char whole_path[PATH_MAX];
    char runtime[PATH_MAX];

    if (!open_gate(path, true, &opened, error))
        return false;
    enum gate_api api = opened.gate->api;
    bool removed = opened.gate->removed;

    close_gate(&opened);
    return (!removed || FAIL(error, "the gate %s was removed; make it again", path)) &&
           (realpath(path, whole_path) || FAIL_ERRNO(error, "cannot find %s", path)) &&
           trace_environment_add(environment, hooks, error) &&
           word_list_add(environment, error, GATE_VARIABLE "=%s", whole_path) &&
           word_list_add(environment, error, GATE_API_VARIABLE "=%s", gate_api_name(api)) &&
           (api != GATE_CUDA ||
            (helper_path(GPU_RUNTIME_LIBRARY, runtime, error) &&
             word_list_add(environment, error, GPU_RUNTIME_VARIABLE "=%s", runtime)));
}

struct gate_counts gate_counts_since(const struct gate_counts *now,
                                     const struct gate_counts *before)
{
    return (struct gate_counts){
        excess_u64(now->processes, before->processes),
        excess_u64(now->commands, before->commands),
        excess_u64(now->unrecorded_commands, before->unrecorded_commands),
        excess_u64(now->delayed_commands, before->delayed_commands),
        excess_u64(now->escaped_commands, before->escaped_commands),
        excess_u64(now->charged_bytes, before->charged_bytes),
        now->largest_charge_bytes,
        excess_u64(now->waited_ns, before->waited_ns),
    };
}

void gate_warn_of_counts(enum gate_api api, const struct gate_counts *counts)
{
    if (counts->commands == 0)
        log_warning("nothing was gated: no %s command reached the gate. The program gave none, or "
                    "is static or setuid, or cleared its environment",
                    api == GATE_CUDA ? "CUDA" : "OpenCL");
    if (counts->unrecorded_commands > 0)
        log_warning("%s of %s commands had not been recorded, and were charged at least as much as "
                    "the largest that had; record with these inputs too",
                    format_count(counts->unrecorded_commands).text,
                    format_count(counts->commands).text);
    if (counts->escaped_commands > 0)
        log_warning("commands got past the gate, at least %s, so the limit did not hold; the "
                    "program's stderr says why",
                    format_count(counts->escaped_commands).text);
}
