/* A snapshot's stacks as call sites that begin in the user's own Python. */
#include "import/torch.h"

#include <stdio.h>
#include <string.h>

#include "base/random.h"

#define MAX_FRAMES_READ 200
#define MAX_FRAMES_KEPT 16
#define MAX_NAME_BYTES 200
#define MAX_FRAME_BYTES (2 * MAX_NAME_BYTES + 32)

/* From the least telling to the most. */
enum origin {
    ORIGIN_NATIVE,
    ORIGIN_PYTORCH,
    ORIGIN_PROGRAM,
};

struct frame {
    char name[MAX_NAME_BYTES];
    char file[MAX_NAME_BYTES];
    long long line;
};

/* The end of a long text is kept, since that of a path says most. */
static void copy_text(char to[MAX_NAME_BYTES], const struct pickle_value *value)
{
    size_t length = 0;

    if (value && value->kind == PICKLE_TEXT) {
        length = min_u64(value->count, MAX_NAME_BYTES - 1);
        memcpy(to, value->text + value->count - length, length);
    }
    to[length] = '\0';
    for (char *end = strchr(to, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
}

static enum origin read_frame(const struct pickle *pickle, const struct pickle_value *frames,
                              size_t index, struct frame *frame)
{
    const struct pickle_value *dict = pickle_item(pickle, frames, index);
    const struct pickle_value *line = pickle_get(pickle, dict, "line");

    copy_text(frame->name, pickle_get(pickle, dict, "name"));
    copy_text(frame->file, pickle_get(pickle, dict, "filename"));
    frame->line = line && line->kind == PICKLE_INTEGER ? line->integer : 0;
    if (!strstr(frame->file, ".py") && frame->file[0] != '<')
        return ORIGIN_NATIVE;
    return strstr(frame->file, "/torch/") || strstr(frame->file, "\\torch\\") ? ORIGIN_PYTORCH
                                                                              : ORIGIN_PROGRAM;
}

/* Keeps the frames of the most telling origin that the stack has. */
static void describe(const struct pickle *pickle, const struct pickle_value *frames, size_t count,
                     char *stack)
{
    enum origin best = ORIGIN_NATIVE;
    size_t kept = 0;
    size_t used = 0;

    for (size_t i = 0; i < count; i++) {
        struct frame frame;
        enum origin origin = read_frame(pickle, frames, i, &frame);

        if (origin > best) {
            best = origin;
            kept = 0;
            used = 0;
        }
        if (origin == best && kept++ < MAX_FRAMES_KEPT)
            used += (size_t)snprintf(stack + used, MAX_FRAME_BYTES, "%s%s (%s:%lld)",
                                     used ? "\n" : "", frame.name, frame.file, frame.line);
    }
}

/* PyTorch writes each distinct frame once, so equal stacks are lists of the same values. */
static struct map_key digest(const struct pickle_value *frames, size_t count)
{
    struct map_key key = {0};

    for (size_t i = 0; i < count; i++) {
        uint64_t state = key.first ^ frames->items[i];

        key.first = random_next(&state);
        key.second += random_next(&state);
    }
    return key;
}

bool torch_site(struct torch_sites *sites, const struct pickle_value *frames, uint64_t *site,
                struct rtfit_error *error)
{
    size_t count = min_u64(pickle_length(frames), MAX_FRAMES_READ);
    char stack[MAX_FRAMES_KEPT * MAX_FRAME_BYTES];
    struct map_key key = digest(frames, count);

    *site = count == 0 ? 0 : map_get(&sites->known, key);
    if (*site != MAP_ABSENT)
        return true;
    describe(sites->pickle, frames, count, stack);
    return recording_add_site(sites->recording, stack, site, error) &&
           map_put(&sites->known, key, *site, error);
}
