#include "inject/gpu-runtime/buffers.h"

#include <execinfo.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "inject/gpu-runtime/contexts.h"
#include "inject/gpu-runtime/flight.h"
#include "inject/gpu-runtime/hash.h"
#include "inject/gpu-runtime/runtime.h"
#include "target/trace/symbols.h"

#define MOST_FRAMES 32

/* Equal stacks are one site, which is given its text when a tool first asks. */
struct site {
    void *frames[MOST_FRAMES];
    size_t count;
    char *text;
};

struct buffer {
    struct rtfit_buffer seen;
    struct site *site;
    /* The context whose end frees it, or NULL. */
    CUcontext context;
    /* A tool has it, so it is never freed. */
    bool lent;
};

/* A tree of the live ones. */
static void *live;

/* Those that were freed while a launch was in flight, which may have used them. */
struct freed {
    uint64_t number;
    uint64_t address;
};

static ARRAY_OF(struct freed) freed;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct rtfit_buffer *a = left;
    const struct rtfit_buffer *b = right;

    if (a->address < b->address)
        return b->address - a->address < a->bytes ? 0 : -1;
    return a->address - b->address < b->bytes ? 0 : 1;
}

static struct buffer *find(uint64_t address, uint64_t bytes)
{
    struct buffer **node =
        tfind(&(struct rtfit_buffer){.address = address, .bytes = bytes}, &live, compare);

    return node ? *node : NULL;
}

static void remove_range(uint64_t address, uint64_t bytes)
{
    for (struct buffer *buffer; (buffer = find(address, bytes));) {
        tdelete(buffer, &live, compare);
        if (!buffer->lent)
            free(buffer);
    }
}

static struct site *current_site(void)
{
    static struct map sites;
    struct site site = {0};
    struct rtfit_error unused;

    site.count = (size_t)backtrace(site.frames, MOST_FRAMES);
    struct map_key key = hash_more((struct map_key){0}, site.frames, sizeof(site.frames));
    size_t known = map_get(&sites, key);

    if (known != MAP_ABSENT)
        return (struct site *)known;
    struct site *kept = malloc(sizeof(*kept));

    if (kept) {
        *kept = site;
        map_put(&sites, key, (size_t)kept, &unused);
    }
    return kept;
}

static void add(const struct call *call, uint64_t address, uint64_t bytes)
{
    static uint64_t count;
    const char *name = call->entry->name;

    if (runtime_is_timing() || bytes == 0)
        return;
    struct buffer *buffer = malloc(sizeof(*buffer));

    remove_range(address, bytes);
    if (!buffer)
        return;
    *buffer = (struct buffer){{++count, address, bytes}, current_site()};
    if (!strstr(name, "Async") && strcmp(name, "cuMemMap") != 0)
        buffer->context = context_current_handle();
    if (!tsearch(buffer, &live, compare))
        free(buffer);
}

CUresult on_allocate(struct call *call)
{
    CUresult result = call_pass_on(call);

    if (result == CUDA_SUCCESS)
        add(call, *(uint64_t *)call_pointer(call, 0), call->seen.arguments[1]);
    return result;
}

CUresult on_allocate_pitched(struct call *call)
{
    CUresult result = call_pass_on(call);

    if (result == CUDA_SUCCESS)
        add(call, *(uint64_t *)call_pointer(call, 0),
            *(size_t *)call_pointer(call, 1) * call->seen.arguments[3]);
    return result;
}

CUresult on_map(struct call *call)
{
    CUresult result = call_pass_on(call);

    if (result == CUDA_SUCCESS)
        add(call, call->seen.arguments[0], call->seen.arguments[1]);
    return result;
}

/* Returns where those that it has kept end. */
static uint64_t keep_for_flight(uint64_t address, uint64_t end)
{
    struct rtfit_error unused;

    while (address < end) {
        const struct buffer *buffer = find(address, 1);

        if (!buffer || !ARRAY_PUSH(&freed, ((struct freed){buffer->seen.number, address}), &unused))
            break;
        address = buffer->seen.address + buffer->seen.bytes;
    }
    return address;
}

/* It goes first, since another thread may be given the address as soon as the driver has it. */
CUresult on_free(struct call *call)
{
    bool is_range = strcmp(call->entry->name, "cuMemUnmap") == 0;
    uint64_t address = call->seen.arguments[0];
    uint64_t end = address + (is_range ? call->seen.arguments[1] : 1);

    if (flight_is_running())
        address = keep_for_flight(address, end);
    if (address < end)
        remove_range(address, end - address);
    return call_pass_on(call);
}

void buffers_drop_freed(void)
{
    for (size_t i = 0; i < freed.count; i++) {
        const struct buffer *buffer = find(freed.items[i].address, 1);

        if (buffer && buffer->seen.number == freed.items[i].number)
            remove_range(buffer->seen.address, 1);
    }
    freed.count = 0;
}

struct context_search {
    CUcontext context;
    ARRAY_OF(uint64_t) addresses;
};

static void note_if_owned(const void *node, VISIT visit, void *user)
{
    const struct buffer *buffer = *(struct buffer *const *)node;
    struct context_search *search = user;
    struct rtfit_error unused;

    if ((visit == postorder || visit == leaf) && buffer->context == search->context)
        (void)ARRAY_PUSH(&search->addresses, buffer->seen.address, &unused);
}

void buffers_forget_context(CUcontext context)
{
    struct context_search search = {context};

    twalk_r(live, note_if_owned, &search);
    for (size_t i = 0; i < search.addresses.count; i++)
        remove_range(search.addresses.items[i], 1);
    free(search.addresses.items);
}

static bool is_ours(const struct loaded_object *object)
{
    return (uintptr_t)is_ours - object->start < object->end - object->start ||
           (uintptr_t)host.find_object - object->start < object->end - object->start;
}

static void describe(struct site *site)
{
    static struct symbols symbols;
    char program[PATH_MAX] = "";
    struct rtfit_error unused;
    size_t size;
    FILE *out = open_memstream(&site->text, &size);

    if (!out)
        return;
    const char *program_path = realpath("/proc/self/exe", program) ? program : "?";

    for (size_t i = 0; i < site->count; i++) {
        uintptr_t address = (uintptr_t)site->frames[i];
        struct loaded_object object;
        size_t file;

        if (host.find_object(address - 1, &object) && !is_ours(&object) &&
            symbols_add_file(&symbols, object.path[0] ? object.path : program_path, &file, &unused))
            symbols_print(&symbols, file, address - object.bias, out);
    }
    fclose(out);
}

const struct rtfit_buffer *rtfit_tool_find_buffer(uint64_t address)
{
    struct buffer *buffer = find(address, 1);

    if (!buffer)
        return NULL;
    if (buffer->site && !buffer->site->text)
        describe(buffer->site);
    buffer->seen.call_site = buffer->site && buffer->site->text ? buffer->site->text : "";
    buffer->lent = true;
    return &buffer->seen;
}
