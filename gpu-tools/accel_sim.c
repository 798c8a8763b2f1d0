#include "accel_sim.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common.h"

/* What the simulator has room for. */
#define MOST_DESTINATIONS 1
#define MOST_SOURCES 4

enum address_form {
    FORM_STRIDE = 1,
    FORM_DELTAS = 2,
};

/* One instruction of one warp. */
struct step {
    uint64_t launch;
    uint64_t block;
    uint32_t warp;
    uint32_t mask;
    size_t order;
    const struct rtfit_sass_instruction *instruction;
    bool has_addresses;
    /* The first address, then the distance to each next: one for all where `deltas` is NULL. */
    uint64_t base;
    int64_t stride;
    int64_t *deltas;
};

const char *accel_sim_folder;
static char folder[PATH_MAX];
static FILE *list;

/* Those before `written` have been. A graph's launches all end after its last record. */
static struct step *steps;
static size_t step_count;
static size_t capacity;
static size_t written;

static FILE *create(const char *name)
{
    char path[2 * PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s", folder, name);
    return fopen(path, "we");
}

bool accel_sim_open_folder(struct rtfit_error *error)
{
    mkdir(accel_sim_folder, 0777);
    list = realpath(accel_sim_folder, folder) ? create("kernelslist.g") : NULL;
    if (!list)
        snprintf(error->message, sizeof(error->message), "cannot write in %s: %s", accel_sim_folder,
                 strerror(errno));
    return list;
}

/* A stride can only describe lanes that are neighbours. */
static bool set_addresses(struct step *step, const struct rtfit_trace *trace)
{
    uint64_t addresses[WARP_THREADS];
    unsigned count = addresses_of(trace, addresses);

    step->has_addresses = trace->words > 0;
    if (count == 0)
        return true;
    uint32_t lanes = step->mask >> __builtin_ctz(step->mask);
    bool is_even = (lanes & (lanes + 1)) == 0;

    step->base = addresses[0];
    step->stride = count > 1 ? (int64_t)(addresses[1] - addresses[0]) : 0;
    for (unsigned i = 1; i < count; i++)
        is_even = is_even && (int64_t)(addresses[i] - addresses[i - 1]) == step->stride;
    if (is_even && step->stride == (int32_t)step->stride)
        return true;
    step->deltas = calloc(count, sizeof(int64_t));
    for (unsigned i = 1; step->deltas && i < count; i++)
        step->deltas[i - 1] = (int64_t)(addresses[i] - addresses[i - 1]);
    return step->deltas;
}

static bool make_room(void)
{
    if (step_count < capacity)
        return true;
    struct step *more = reallocarray(steps, 2 * capacity + 1, sizeof(*steps));

    if (more) {
        steps = more;
        capacity = 2 * capacity + 1;
    }
    return more;
}

void accel_sim_add(const struct rtfit_launch *launch, const struct rtfit_trace *trace)
{
    const uint32_t *at = trace->record->block;
    struct step step = {
        .launch = launch->number,
        .block = at[0] + launch->grid[0] * (at[1] + (uint64_t)launch->grid[1] * at[2]),
        .warp = trace->warp,
        .mask = trace->record->mask,
        .order = step_count,
        .instruction = trace->instruction,
    };

    if (make_room() && set_addresses(&step, trace))
        steps[step_count++] = step;
    else
        rtfit_tool_warn("a trace misses instructions: out of memory");
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int in_file_order(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;

    if (a->launch != b->launch)
        return compare(a->launch, b->launch);
    if (a->block != b->block)
        return compare(a->block, b->block);
    return a->warp != b->warp ? compare(a->warp, b->warp) : compare(a->order, b->order);
}

static bool is_destination(const struct rtfit_sass_operand *operand)
{
    return operand->kind == RTFIT_SASS_REGISTER && (operand->flags & RTFIT_SASS_WRITTEN);
}

static bool is_source(const struct rtfit_sass_operand *operand)
{
    return operand->kind == RTFIT_SASS_ADDRESS ||
           (operand->kind == RTFIT_SASS_REGISTER && !is_destination(operand));
}

/* Their count, then each by its first register. */
static void write_registers(const struct rtfit_sass_instruction *instruction,
                            bool (*is_listed)(const struct rtfit_sass_operand *), unsigned most,
                            FILE *out)
{
    unsigned numbers[RTFIT_SASS_MAX_OPERANDS];
    unsigned count = 0;

    for (size_t i = 0; i < instruction->operand_count && count < most; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (is_listed(operand))
            numbers[count++] = operand->count > 0 ? operand->number : RTFIT_SASS_RZ;
    }
    fprintf(out, "%u ", count);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "R%u ", numbers[i]);
}

static void write_operands(const struct rtfit_sass_instruction *instruction, FILE *out)
{
    char mnemonic[RTFIT_SASS_TEXT_BYTES];

    rtfit_sass_mnemonic(instruction, mnemonic);
    write_registers(instruction, is_destination, MOST_DESTINATIONS, out);
    fprintf(out, "%s ", mnemonic);
    write_registers(instruction, is_source, MOST_SOURCES, out);
}

/* The last integer of the text, which leaves out those that have their usual value. */
static int64_t immediate_of(const struct rtfit_sass_instruction *instruction)
{
    char text[RTFIT_SASS_TEXT_BYTES];
    int64_t immediate = 0;

    rtfit_sass_print(instruction, text);
    for (const char *word = text; (word = strchr(word, ' ')); word++) {
        if (strncmp(word, " 0x", 3) == 0 || strncmp(word, " -0x", 4) == 0)
            immediate = strtoll(word, NULL, 16);
    }
    return immediate;
}

static void write_step(const struct step *step, FILE *out)
{
    fprintf(out, "%04" PRIx64 " %08x ", step->instruction->offset, step->mask);
    write_operands(step->instruction, out);
    fprintf(out, "%u ", step->has_addresses ? step->instruction->access_bytes : 0);
    if (step->has_addresses && !step->deltas)
        fprintf(out, "%d 0x%" PRIx64 " %" PRId64 " ", FORM_STRIDE, step->base, step->stride);
    if (step->deltas)
        fprintf(out, "%d 0x%" PRIx64 " ", FORM_DELTAS, step->base);
    for (int i = 0; step->deltas && i < __builtin_popcount(step->mask) - 1; i++)
        fprintf(out, "%" PRId64 " ", step->deltas[i]);
    fprintf(out, "%" PRId64 " \n", immediate_of(step->instruction));
}

/* Each of these writes from `first`, and returns the step after what it wrote. */
static const struct step *write_warp(const struct step *first, const struct step *end, FILE *out)
{
    const struct step *after = first;

    while (after < end && after->block == first->block && after->warp == first->warp)
        after++;
    fprintf(out, "warp = %u\ninsts = %td\n", first->warp, after - first);
    for (const struct step *step = first; step < after; step++)
        write_step(step, out);
    fputc('\n', out);
    return after;
}

static const struct step *write_block(const uint32_t grid[3], const struct step *first,
                                      const struct step *end, FILE *out)
{
    const struct step *step = first;
    uint64_t row = first->block / grid[0];

    fprintf(out, "#BEGIN_TB\n\nthread block = %" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n\n",
            first->block % grid[0], row % grid[1], row / grid[1]);
    while (step < end && step->block == first->block)
        step = write_warp(step, end, out);
    fputs("#END_TB\n\n", out);
    return step;
}

/* Shared and local addresses are offsets in their own space, so both bases are 0. */
static void write_launch(const struct rtfit_launch *launch, const struct step *step,
                         const struct step *end, FILE *out)
{
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;

    fputs("-kernel name = ", out);
    print_name(launch->name, SIZE_MAX, out);
    fprintf(out, "\n-kernel id = %" PRIu64 "\n", launch->number + 1);
    fprintf(out, "-grid dim = (%u,%u,%u)\n", grid[0], grid[1], grid[2]);
    fprintf(out, "-block dim = (%u,%u,%u)\n", block[0], block[1], block[2]);
    fprintf(out, "-shmem = %" PRIu64 "\n",
            launch->kernel->shared_bytes + launch->dynamic_shared_bytes);
    fprintf(out, "-nregs = %u\n", launch->kernel->registers);
    fprintf(out, "-binary version = %u\n", rtfit_cubin_info(launch->kernel->cubin)->sm);
    fprintf(out, "-cuda stream id = %" PRIuPTR "\n", (uintptr_t)launch->stream);
    fputs(
        "-shmem base_addr = 0x0000000000000000\n-local mem base_addr = 0x0000000000000000\n"
        "-accelsim tracer version = 5\n-enable lineinfo = 0\n\n"
        "#traces format = PC mask destinations opcode sources width [form addresses] immediate\n\n",
        out);
    while (step < end)
        step = write_block(grid, step, end, out);
}

static void write_file(const struct rtfit_launch *launch, const struct step *first,
                       const struct step *end)
{
    char name[64];

    snprintf(name, sizeof(name), "kernel-%" PRIu64 ".traceg", launch->number + 1);
    FILE *file = create(name);
    bool ok = file;

    if (file) {
        write_launch(launch, first, end, file);
        ok = !ferror(file);
        ok = fclose(file) == 0 && ok;
    }
    if (!ok || fprintf(list, "%s\n", name) < 0 || fflush(list) != 0)
        rtfit_tool_warn("a trace could not be written to its folder");
}

void accel_sim_end(const struct rtfit_launch *launch)
{
    size_t first = written;

    if (step_count == 0)
        return;
    if (first == 0)
        qsort(steps, step_count, sizeof(*steps), in_file_order);
    while (written < step_count && steps[written].launch == launch->number)
        written++;
    if (launch->instrumented && list)
        write_file(launch, steps + first, steps + written);
    else if (launch->instrumented)
        write_launch(launch, steps + first, steps + written, rtfit_tool_output());
    for (size_t i = first; i < written; i++)
        free(steps[i].deltas);
    if (written == step_count) {
        written = 0;
        step_count = 0;
    }
}
