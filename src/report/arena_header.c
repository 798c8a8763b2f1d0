#include "report/footprint.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file_draft.h"
#include "memory/arena.h"

/* A name may hold only what can neither end a comment, open one, nor continue its line. */
static void write_in_comment(const char *text, FILE *out)
{
    for (; *text && *text != '\n'; text++) {
        bool safe = isalnum((unsigned char)*text) || strchr(" _.,:+-/()<>[]~@&=", *text);

        fputc(safe ? *text : '_', out);
    }
}

static bool write_buffer(const struct footprint *footprint, const struct arena *arena, size_t index,
                         FILE *out, struct rtfit_error *error)
{
    const struct packed_buffer *buffer = &arena->buffers.items[index];
    char *stack;

    if (!recording_site(footprint->recording,
                        footprint->workload.sites.items[arena->sites.items[index]], &stack, error))
        return false;
    fprintf(out, "    {%" PRIu64 "u, %" PRIu64 "u},", buffer->offset, buffer->bytes);
    if (stack) {
        fputs(" /* ", out);
        write_in_comment(stack, out);
        fputs(" */", out);
    }
    fputc('\n', out);
    free(stack);
    return true;
}

static bool write_arena(const struct footprint *footprint, const struct arena *arena, size_t space,
                        size_t number, FILE *out, struct rtfit_error *error)
{
    const struct memory_group *group = workload_group(&footprint->workload, space);

    fprintf(out, "\n/* %s %s memory on device %" PRIu64 ", in process %" PRIu64 ". */\n",
            allocation_api_name(group->api), memory_kind_name(group->kind), group->device,
            footprint->workload.spaces.items[space].process);
    fprintf(out, "#define RTFIT_ARENA_%zu_BYTES UINT64_C(%" PRIu64 ")\n", number, arena->bytes);
    fprintf(out, "#define RTFIT_ARENA_%zu_BUFFERS %zu\n", number, arena->buffers.count);
    fprintf(out, "static const struct rtfit_arena_buffer rtfit_arena_%zu[] = {\n", number);
    for (size_t i = 0; i < arena->buffers.count; i++) {
        if (!write_buffer(footprint, arena, i, out, error))
            return false;
    }
    fputs("};\n", out);
    return true;
}

static bool write_header(const struct footprint *footprint, const struct arena_plan *plan,
                         FILE *out, struct rtfit_error *error)
{
    size_t number = 0;

    fputs("/*\n * Written by rtfit footprint, from ", out);
    write_in_comment(recording_name(footprint->recording), out);
    fprintf(
        out,
        ".\n *\n"
        " * Entry N of an arena is the program's Nth allocation of that memory. Buffers share\n"
        " * bytes where their lifetimes did not meet, so the offsets hold only while the program\n"
        " * allocates and frees in the recorded order, and is done with a buffer when it frees "
        "it.\n"
        " */\n"
        "#ifndef RTFIT_ARENA_H\n#define RTFIT_ARENA_H\n\n#include <stdint.h>\n\n"
        "#define RTFIT_ARENA_COUNT %" PRIu64 "\n"
        "#define RTFIT_ARENA_ALIGNMENT %" PRIu64 "\n\n"
        "struct rtfit_arena_buffer {\n    uint64_t offset;\n    uint64_t bytes;\n};\n",
        plan->arena_count, plan->alignment_bytes);
    for (size_t space = 0; space < plan->space_count; space++) {
        const struct arena *arena = &plan->arenas[space];

        if (arena->buffers.count > 0 && !write_arena(footprint, arena, space, number++, out, error))
            return false;
    }
    fputs("\n#endif\n", out);
    return true;
}

static bool save_plan(const struct footprint *footprint, const struct arena_plan *plan,
                      const char *path, struct rtfit_error *error)
{
    struct file_draft draft;

    if (plan->buffer_count == 0)
        return FAIL(
            error, "%s was not written: no allocation was recorded that an arena could hold", path);
    if (!file_draft_begin(&draft, error))
        return false;
    return file_draft_end(&draft, write_header(footprint, plan, draft.out, error) ? path : NULL,
                          error);
}

bool footprint_save_arena_header(const struct footprint *footprint, const char *path,
                                 struct rtfit_error *error)
{
    struct arena_members all = {EVERY_SITE, MODEL_MAX_BYTES};
    struct arena_plan plan;
    bool ok = arena_plan_make(&footprint->workload, &footprint->estimates[0].model, all,
                              footprint->request.alignment_bytes, &plan, error) &&
              save_plan(footprint, &plan, path, error);

    arena_plan_release(&plan);
    return ok;
}
