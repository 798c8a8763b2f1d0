#include "memory/recorded.h"

#include <unistd.h>

struct allocation_event next_call;

static struct recording *recording;
static struct rtfit_error error;
static uint64_t next_address;

static void begin_run(void)
{
    assert_ok(recording_begin_run(recording, &error), error);
    next_call = (struct allocation_event){.process = 1,
                                          .api = API_CUDA,
                                          .kind = MEMORY_PINNED,
                                          .observed_reserved_bytes = NOT_RECORDED};
}

static void end_run(uint64_t flags)
{
    struct run_info run = {.wall_ns = next_call.time_ns, .flags = flags};

    assert_ok(recording_commit_run(recording, &run, &error), error);
}

struct recording *begin_recording(const char *path)
{
    unlink(path);
    assert_ok(recording_create(path, path, &recording, &error), error);
    assert_ok(recording_set_text(recording, PROPERTY_TRACED_APIS, "cuda", &error), error);
    next_address = 0;
    begin_run();
    return recording;
}

void next_run(uint64_t flags)
{
    end_run(flags);
    begin_run();
}

void end_recording(void)
{
    end_run(0);
    recording_close(recording);
}

void happened(enum allocation_action action, uint64_t address, uint64_t bytes)
{
    next_call.time_ns += 1000;
    next_call.action = action;
    next_call.address = address;
    next_call.bytes = bytes;
    assert_ok(recording_add_allocation(recording, &next_call, &error), error);
}

uint64_t allocated(uint64_t bytes)
{
    next_address += 0x1000;
    happened(ALLOCATION_MADE, next_address, bytes);
    return next_address;
}

void allocated_many(size_t count, uint64_t bytes)
{
    for (size_t i = 0; i < count; i++)
        allocated(bytes);
}

void freed(uint64_t address)
{
    happened(ALLOCATION_FREED, address, 0);
}

void called_from(const char *stack)
{
    assert_ok(recording_add_site(recording, stack, &next_call.site, &error), error);
}

void host_had(uint64_t heap_bytes, uint64_t library_bytes)
{
    struct host_memory sample = {next_call.time_ns, heap_bytes, .library_bytes = library_bytes,
                                 .traced_bytes = GIB};

    assert_ok(recording_add_host_memory(recording, &sample, &error), error);
}

void lost(uint64_t events, const char *reason)
{
    assert_ok(recording_add_gap(recording, &(struct memory_gap){events, reason}, &error), error);
}
