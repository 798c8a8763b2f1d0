/* The commands that a run gave to an accelerator: CUDA's launches and OpenCL's commands. */
#ifndef RECORDING_COMMANDS_H
#define RECORDING_COMMANDS_H

#include "recording/traffic.h"

/* What --event and --accelerator-event take, beside GPU_EVENT, and what its events are called. */
#define OPENCL_EVENT "opencl"
#define OPENCL_READ_EVENT "opencl-buffer-reads"
#define OPENCL_WRITE_EVENT "opencl-buffer-writes"
/* GPU_EVENT or OPENCL_EVENT. Without it, no command was looked for. */
#define PROPERTY_ACCELERATOR_EVENT "accelerator_event"
/* What the commands' traffic is known to leave out, where the samples are a CPU's. */
#define PROPERTY_ACCELERATOR_CAVEAT "accelerator_caveat"

/* The name that a gate knows a command by. */
static inline uint64_t command_name_hash(const char *name)
{
    /* FNV-1a. It is stored in gates, so it never changes. */
    uint64_t hash = 0xcbf29ce484222325U;

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3U;
    return hash;
}

struct accelerator_command {
    uint64_t process;
    /* The queue or stream that runs it after the one before, or NOT_RECORDED if none does. */
    uint64_t queue;
    /* Its threads or work-items, or for a transfer its bytes. 0 where that is not known. */
    uint64_t size;
    /* Since the run began: when the program gave it, and when it ran. The end is the latest. */
    uint64_t queued_ns;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t read_bytes;
    uint64_t written_bytes;
    uint64_t name_hash;
};

/* In the order of starting. Zero is empty; free items. */
struct commands {
    struct accelerator_command *items;
    size_t count;
    size_t capacity;
    /* From commands_between: the last command before them, or zeros. */
    struct accelerator_command before;
};

static inline uint64_t command_bytes(const struct accelerator_command *command)
{
    return command->read_bytes + command->written_bytes;
}

/* What commands are evidence of: EVIDENCE_NONE where none was looked for. */
enum evidence evidence_of_commands(const char *event);
enum evidence recording_command_evidence(const struct recording *recording);
/* Whether the samples were made from commands, and so say nothing of the CPU. */
bool source_is_of_commands(const struct traffic_source *source);

/* The property that says what the commands' traffic leaves out. Set the traffic source first. */
const char *recording_command_caveat_key(const struct recording *recording);

/* Puts its times in order and within a run, which clocks that differ a little may have undone. */
void command_fit(struct accelerator_command *command, uint64_t wall_ns);

/* Adds to the run that is open, in any order. `name` is a kernel's, or in brackets a transfer's. */
bool recording_add_command(struct recording *recording, const struct accelerator_command *command,
                           const char *name, struct rtfit_error *error);
/* Fills the empty `commands`. */
bool recording_read_commands(struct recording *recording, const struct run_info *run,
                             struct commands *commands, struct rtfit_error *error);

void commands_sort(struct commands *commands);

/*
 * Fills the empty `part` with the commands that were queued or ran between two times, counted from
 * the first. One that lies across an edge gives all its traffic.
 */
bool commands_between(const struct commands *run, uint64_t start_ns, uint64_t end_ns,
                      struct commands *part, struct rtfit_error *error);

/*
 * Fills the empty `samples`, up to `wall_ns` at least, with one for each stretch of time in which
 * commands ran and each in which none did. Each command's bytes are rounded up to whole events.
 */
bool commands_to_samples(const struct commands *commands, uint64_t wall_ns, uint64_t event_bytes,
                         struct samples *samples, struct rtfit_error *error);

#endif
