/* Runs the rules over a cubin: see rtfit/gpu_check.h. */
#include <stdlib.h>
#include <string.h>

#include "gpu/check/attributes.h"

void *checker_take(struct checker *checker, size_t count, size_t item_bytes)
{
    void *items = arena_take_zeroed(&checker->arena, count, item_bytes);

    checker->out_of_memory |= !items;
    return items;
}

static const struct rtfit_cubin_function *original_of(const struct checker *checker,
                                                      const struct rtfit_cubin_function *function)
{
    const struct rtfit_cubin *original = checker->options.original;

    if (!original)
        return NULL;
    const struct rtfit_cubin_function *was = rtfit_cubin_function_at(original, function->index);

    if (was && strcmp(was->name, function->name) == 0)
        return was;
    return rtfit_cubin_find_function(original, function->name);
}

static bool has_same_code(const struct rtfit_cubin_function *now,
                          const struct rtfit_cubin_function *was)
{
    return now->code_bytes == was->code_bytes && memcmp(now->code, was->code, was->code_bytes) == 0;
}

static bool has_same_metadata(const struct rtfit_cubin_function *now,
                              const struct rtfit_cubin_function *was)
{
    struct records one = attributes_of(now);
    struct records other = attributes_of(was);

    if (now->relocation_count != was->relocation_count || now->registers < was->registers ||
        one.size != other.size || (one.size > 0 && memcmp(one.bytes, other.bytes, one.size) != 0))
        return false;
    for (size_t i = 0; i < was->relocation_count; i++) {
        if (!relocations_are_alike(&now->relocations[i], &was->relocations[i]) ||
            now->relocations[i].offset != was->relocations[i].offset)
            return false;
    }
    return true;
}

static bool read_code(struct checker *checker, struct code *code,
                      const struct rtfit_cubin_function *function)
{
    checker->out_of_memory |= !code_read(code, function, &checker->shapes, &checker->arena);
    return !checker->out_of_memory;
}

/* `was` is NULL for a function that is to be judged alone. */
static void check_code(struct checker *checker, const struct rtfit_cubin_function *function,
                       const struct rtfit_cubin_function *was)
{
    struct code original;
    struct code code;

    if (!read_code(checker, &code, function) || (was && !read_code(checker, &original, was)))
        return;
    check_scoreboard_fields(checker, &code);
    bool paired = was && pair_with_original(checker, &code, &original);

    checker->out_of_memory |= !code_find_blocks(&code, &checker->arena);
    if (checker->out_of_memory)
        return;
    check_branches(checker, &code);
    check_relocations(checker, &code);
    check_attributes(checker, &code);
    check_registers(checker, &code);
    check_reuse(checker, &code);
    check_stalls(checker, &code);
    check_scoreboards(checker, &code);
    if (!paired)
        return;
    check_moves(checker, &code, &original);
    check_kept_attributes(checker, &code, &original);
    check_clobbers(checker, &code, &original);
}

static void check_function(struct checker *checker, const struct rtfit_cubin_function *function)
{
    const struct rtfit_cubin_function *was = original_of(checker, function);
    struct rtfit_gpu_check_info *info = &checker->check->info;
    bool same_code = was && has_same_code(function, was);
    bool same = same_code && has_same_metadata(function, was);

    if (same && checker->options.only_changed)
        return;
    pthread_mutex_lock(&checker->check->lock);
    info->function_count++;
    info->instruction_count += function->code_bytes / STEP_BYTES;
    info->changed_count += checker->options.original && !same_code;
    checker->first_finding = checker->check->findings.count;
    pthread_mutex_unlock(&checker->check->lock);
    arena_reset(&checker->arena);
    shapes_trim(&checker->shapes);
    check_code(checker, function, same ? NULL : was);
}

static void check_cubin(struct checker *checker)
{
    size_t count = rtfit_cubin_function_count(checker->cubin);

    check_layout(checker);
    if (checker->options.original)
        check_kept_sections(checker);
    check_in_parallel(checker, check_function);
    for (size_t i = 0; i < count && !checker->out_of_memory; i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(checker->cubin, i);

        checker->first_finding = checker->check->findings.count;
        if (function->is_kernel)
            check_resources(checker, function, original_of(checker, function));
    }
    sort_findings(checker->check);
    checker->check->info.finding_count = checker->check->findings.count;
}

static bool read_options(struct checker *checker, const struct rtfit_gpu_check_options *options,
                         struct rtfit_error *error)
{
    const char *arch = rtfit_cubin_info(checker->cubin)->arch;

    if (!options)
        return true;
    if (options->size < offsetof(struct rtfit_gpu_check_options, only_changed))
        return FAIL(error, "set the options' size to their sizeof");
    memcpy(&checker->options, options,
           options->size < sizeof(*options) ? options->size : sizeof(*options));
    if (options->original && strcmp(rtfit_cubin_info(options->original)->arch, arch) != 0)
        return FAIL(error, "it is for %s, and the original for %s", arch,
                    rtfit_cubin_info(options->original)->arch);
    return true;
}

static bool run(struct checker *checker, const struct rtfit_gpu_check_options *options,
                struct rtfit_error *error)
{
    checker->sm = rtfit_cubin_info(checker->cubin)->sm;
    if (!read_options(checker, options, error) ||
        !rtfit_sass_isa_get(checker->sm, &checker->shapes.isa, error))
        return false;
    checker->check = calloc(1, sizeof(*checker->check));
    checker->added_stack_bytes =
        calloc(rtfit_cubin_function_count(checker->cubin) + 1, sizeof(uint32_t));
    if (!checker->check || !checker->added_stack_bytes)
        return FAIL_NO_MEMORY(error);
    pthread_mutex_init(&checker->check->lock, NULL);
    check_cubin(checker);
    pthread_mutex_destroy(&checker->check->lock);
    return !checker->out_of_memory || FAIL_NO_MEMORY(error);
}

bool rtfit_gpu_check_open(const struct rtfit_cubin *cubin,
                          const struct rtfit_gpu_check_options *options,
                          struct rtfit_gpu_check **check, struct rtfit_error *error)
{
    struct checker *checker = calloc(1, sizeof(*checker));

    *check = NULL;
    if (!checker)
        return FAIL_NO_MEMORY(error);
    checker->cubin = cubin;
    if (run(checker, options, error))
        *check = checker->check;
    else
        rtfit_gpu_check_close(checker->check);
    free(checker->added_stack_bytes);
    checker_free(checker);
    return *check != NULL;
}

void rtfit_gpu_check_close(struct rtfit_gpu_check *check)
{
    if (!check)
        return;
    arena_free(&check->arena);
    free(check->findings.items);
    free(check);
}

const struct rtfit_gpu_check_info *rtfit_gpu_check_info(const struct rtfit_gpu_check *check)
{
    return &check->info;
}

const struct rtfit_gpu_finding *rtfit_gpu_check_finding_at(const struct rtfit_gpu_check *check,
                                                           size_t index)
{
    return index < check->findings.count ? &check->findings.items[index] : NULL;
}
