#include "traffic.h"

static void print_json_amounts(const struct amounts *amounts, FILE *out)
{
    fprintf(out,
            "\"read_sectors\": %" PRIu64 ", \"read_bytes\": %" PRIu64
            ", \"written_sectors\": %" PRIu64 ", \"written_bytes\": %" PRIu64,
            amounts->read_sectors, amounts->read_bytes, amounts->written_sectors,
            amounts->written_bytes);
}

static void print_json_share(const struct share *share, FILE *out)
{
    const struct rtfit_buffer *buffer = share->buffer;

    fprintf(out, "{\"buffer\": %" PRIu64 ", \"address\": %" PRIu64 ", \"bytes\": %" PRIu64 ", ",
            buffer->number, buffer->address, buffer->bytes);
    print_json_amounts(&share->amounts, out);
    fputs(", \"call_site\": ", out);
    print_json_text(buffer->call_site, out);
    fputc('}', out);
}

static void print_json(const struct traffic *traffic, FILE *out)
{
    fputs(", \"level\": \"cache requests\", ", out);
    print_json_amounts(&traffic->total, out);
    fputs(", \"buffers\": [", out);
    for (size_t i = 0; i < traffic->share_count; i++) {
        fputs(i > 0 ? ", " : "", out);
        print_json_share(&traffic->shares[i], out);
    }
    fputs("], \"elsewhere\": {", out);
    print_json_amounts(&traffic->elsewhere, out);
    fputs("}, \"local\": {", out);
    print_json_amounts(&traffic->local, out);
    fputs("}, \"mixed\": {", out);
    print_json_amounts(&traffic->mixed, out);
    fputs("}, \"uncounted\": [", out);
    for (size_t i = 0; i < traffic->uncounted_count; i++)
        fprintf(out, "%s{\"opcode\": \"%s\", \"warps\": %" PRIu64 "}", i > 0 ? ", " : "",
                traffic->uncounted[i].opcode, traffic->uncounted[i].warps);
    fputs("]}\n", out);
}

static void print_row(const struct amounts *amounts, const char *label, FILE *out)
{
    fprintf(out, "  %12" PRIu64 " %14" PRIu64 " %16" PRIu64 " %14" PRIu64 "  %s",
            amounts->read_sectors, amounts->read_bytes, amounts->written_sectors,
            amounts->written_bytes, label);
}

static bool is_empty(const struct amounts *amounts)
{
    return amounts->read_bytes == 0 && amounts->written_bytes == 0;
}

/* The first frame outside CUDA's runtime, whose own begin with cuda or libcudart. */
static const char *first_own_frame(const char *stack)
{
    for (const char *frame = stack; *frame;) {
        size_t length = strcspn(frame, "\n");

        if (!memmem(frame, length, "cudart", strlen("cudart")) && strncmp(frame, "cuda", 4) != 0)
            return frame;
        frame += length + (frame[length] == '\n');
    }
    return stack;
}

static void print_text(const struct traffic *traffic, FILE *out)
{
    fputs("requests to the cache, not DRAM transactions\n"
          "  read sectors     read bytes  written sectors  written bytes\n",
          out);
    print_row(&traffic->total, "in all\n", out);
    for (size_t i = 0; i < traffic->share_count; i++) {
        const struct rtfit_buffer *buffer = traffic->shares[i].buffer;
        const char *frame = first_own_frame(buffer->call_site);

        print_row(&traffic->shares[i].amounts, "buffer", out);
        fprintf(out, " %" PRIu64 " (%" PRIu64 " bytes), from ", buffer->number, buffer->bytes);
        print_name(frame, strcspn(frame, "\n"), out);
        fputc('\n', out);
    }
    if (!is_empty(&traffic->elsewhere))
        print_row(&traffic->elsewhere, "outside the allocations, as __device__ variables are\n",
                  out);
    if (!is_empty(&traffic->local))
        print_row(&traffic->local, "local memory: the stack and spills\n", out);
    if (!is_empty(&traffic->mixed))
        print_row(&traffic->mixed, "several buffers: --option attribution=exact splits them\n",
                  out);
    for (size_t i = 0; i < traffic->uncounted_count; i++)
        fprintf(out, "  not counted: %" PRIu64 " warp accesses by %s\n",
                traffic->uncounted[i].warps, traffic->uncounted[i].opcode);
}

void traffic_print(const struct rtfit_launch *launch, const struct traffic *traffic, FILE *out)
{
    print_launch(launch, out);
    if (rtfit_tool_wants_json())
        print_json(traffic, out);
    else
        print_text(traffic, out);
}
