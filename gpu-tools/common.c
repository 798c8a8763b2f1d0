#include "common.h"

const struct rtfit_sass_instruction *reachable_from(const struct rtfit_patch *patch,
                                                    uint64_t offset)
{
    const struct rtfit_flow *flow = rtfit_patch_flow(patch);
    const struct rtfit_flow_block *block;

    while ((block = rtfit_flow_find_block(flow, (uint32_t)offset)) && !block->reachable)
        offset = block->offset + block->bytes;
    return block ? &rtfit_flow_info(flow)->instructions[offset / RTFIT_SASS_INSTRUCTION_BYTES]
                 : NULL;
}

struct rtfit_site site_before(const struct rtfit_sass_instruction *instruction,
                              enum rtfit_threads threads)
{
    return (struct rtfit_site){(uint32_t)instruction->offset, RTFIT_BEFORE, threads};
}

const struct rtfit_sass_instruction *instruction_of(const struct rtfit_launch_code *code,
                                                    const struct rtfit_probe *probe)
{
    return &rtfit_flow_info(code->flow)
                ->instructions[probe->site.offset / RTFIT_SASS_INSTRUCTION_BYTES];
}

const uint64_t *counters_of(const struct rtfit_launch_code *code, uint32_t number)
{
    return &code->counters[number - code->first_counter];
}

uint64_t sum_first_counters(const struct rtfit_launch *launch)
{
    uint64_t total = 0;

    for (size_t i = 0; i < launch->code_count; i++)
        total += launch->code[i]->counters[0];
    return total;
}

static bool moves_data(const struct rtfit_sass_instruction *instruction)
{
    return instruction->properties & (RTFIT_SASS_LOADS | RTFIT_SASS_STORES);
}

bool prefetches(const struct rtfit_sass_instruction *instruction)
{
    char mnemonic[RTFIT_SASS_TEXT_BYTES];

    rtfit_sass_mnemonic(instruction, mnemonic);
    return strstr(mnemonic, "PF");
}

bool may_access_global(const struct rtfit_sass_instruction *instruction)
{
    switch (instruction->space) {
    case RTFIT_SASS_SPACE_NONE:
    case RTFIT_SASS_SPACE_SHARED:
    case RTFIT_SASS_SPACE_LOCAL:
    case RTFIT_SASS_SPACE_CONSTANT:
        return false;
    default:
        return moves_data(instruction) || prefetches(instruction);
    }
}

bool find_address(const struct rtfit_sass_instruction *instruction, struct rtfit_value *address)
{
    size_t operand;

    if (!moves_data(instruction) || instruction->access_bytes == 0 ||
        !rtfit_address_operand(instruction, &operand))
        return false;
    *address = (struct rtfit_value){RTFIT_VALUE_ADDRESS, .number = operand};
    return true;
}

void warn_of_access(const struct rtfit_launch *launch, const char *opcode, const char *done)
{
    char message[512];

    snprintf(message, sizeof(message), "the %s accesses of %.400s are not %s", opcode,
             launch->demangled_name, done);
    rtfit_tool_warn(message);
}

void warn_of_counted_accesses(const struct rtfit_launch *launch, const char *done)
{
    for (size_t i = 0; i < launch->code_count; i++) {
        const struct rtfit_launch_code *code = launch->code[i];

        for (size_t j = 0; j < code->probe_count; j++) {
            const struct rtfit_probe *probe = &code->probes[j];

            if (probe->kind == RTFIT_PROBE_COUNT && *counters_of(code, probe->counter) > 0)
                warn_of_access(launch, rtfit_sass_opcode(instruction_of(code, probe)), done);
        }
    }
}

void count_access(struct rtfit_patch *patch, const struct rtfit_sass_instruction *instruction)
{
    rtfit_patch_count(patch, site_before(instruction, RTFIT_THREADS_GUARDED), RTFIT_COUNT_WARPS,
                      rtfit_patch_add_counters(patch, 1), 1);
}

unsigned addresses_of(const struct rtfit_trace *trace, uint64_t addresses[WARP_THREADS])
{
    unsigned count = trace->words == 2 ? (unsigned)__builtin_popcount(trace->record->mask) : 0;

    memcpy(addresses, trace->values, count * sizeof(uint64_t));
    return count;
}

bool begins_piece(const uint64_t *addresses, unsigned index, uint64_t piece_bytes)
{
    for (unsigned before = index; before-- > 0;) {
        if ((addresses[before] ^ addresses[index]) < piece_bytes)
            return false;
    }
    return true;
}

/* The bytes of the UTF-8 character at `text`, or 0 for a control character or a stray byte. */
static size_t printable_bytes(const char *text)
{
    const unsigned char *b = (const unsigned char *)text;
    size_t length = 1U + (b[0] >= 0xc2) + (b[0] >= 0xe0) + (b[0] >= 0xf0);
    unsigned least = b[0] == 0xc2 || b[0] == 0xe0 ? 0xa0 : b[0] == 0xf0 ? 0x90 : 0x80;
    unsigned most = b[0] == 0xed ? 0x9f : b[0] == 0xf4 ? 0x8f : 0xbf;

    if (length == 1)
        return b[0] >= ' ' && b[0] <= '~';
    for (size_t i = 1; i < length; i++) {
        if ((b[i] & 0xc0) != 0x80)
            return 0;
    }
    return b[0] <= 0xf4 && b[1] >= least && b[1] <= most ? length : 0;
}

void print_name(const char *text, size_t length, FILE *out)
{
    for (size_t at = 0; at < length && text[at];) {
        size_t bytes = printable_bytes(text + at);

        fwrite(bytes ? text + at : "?", 1, bytes ? bytes : 1, out);
        at += bytes ? bytes : 1;
    }
}

void print_json_text(const char *text, FILE *out)
{
    fputc('"', out);
    while (*text) {
        size_t bytes = *text == '"' || *text == '\\' ? 0 : printable_bytes(text);
        unsigned first = (unsigned char)*text;

        if (bytes)
            fwrite(text, 1, bytes, out);
        else
            fprintf(out, "\\u%04x", first < 0x80 ? first : 0xfffd);
        text += bytes ? bytes : 1;
    }
    fputc('"', out);
}

static void print_launch_name(const struct rtfit_launch *launch, FILE *out)
{
    fprintf(out, "launch %" PRIu64 ", ", launch->number);
    print_name(launch->demangled_name, SIZE_MAX, out);
}

static void print_json_start(const struct rtfit_launch *launch, FILE *out)
{
    fprintf(out, "{\"launch\": %" PRIu64 ", \"kernel\": ", launch->number);
    print_json_text(launch->name, out);
}

void print_launch(const struct rtfit_launch *launch, FILE *out)
{
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;

    if (!rtfit_tool_wants_json()) {
        print_launch_name(launch, out);
        fprintf(out, " <<<(%u,%u,%u), (%u,%u,%u)>>>: ", grid[0], grid[1], grid[2], block[0],
                block[1], block[2]);
        return;
    }
    print_json_start(launch, out);
    fprintf(out, ", \"call\": %" PRIu64 ", \"grid\": [%u, %u, %u], \"block\": [%u, %u, %u]",
            launch->call_number, grid[0], grid[1], grid[2], block[0], block[1], block[2]);
}

static void print_heading(const struct rtfit_launch *launch, FILE *out)
{
    static uint64_t printed = UINT64_MAX;

    if (!rtfit_tool_wants_json() && printed != launch->number) {
        print_launch_name(launch, out);
        fputc('\n', out);
    }
    printed = launch->number;
}

void print_trace(const struct rtfit_launch *launch, const struct rtfit_trace *trace, FILE *out)
{
    const struct rtfit_record *record = trace->record;
    const char *function = rtfit_flow_info(trace->code->flow)->function->name;
    bool in_callee = trace->code != launch->code[0];
    char mnemonic[RTFIT_SASS_TEXT_BYTES];

    print_heading(launch, out);
    rtfit_sass_mnemonic(trace->instruction, mnemonic);
    if (!rtfit_tool_wants_json()) {
        fprintf(out, "  block %u,%u,%u warp %u ", record->block[0], record->block[1],
                record->block[2], trace->warp);
        print_name(in_callee ? function : "", SIZE_MAX, out);
        fprintf(out, "/*%04x*/ %s mask %08x", trace->probe->site.offset, mnemonic, record->mask);
        return;
    }
    print_json_start(launch, out);
    if (in_callee) {
        fputs(", \"function\": ", out);
        print_json_text(function, out);
    }
    fprintf(
        out,
        ", \"offset\": %u, \"opcode\": \"%s\", \"block\": [%u, %u, %u], \"warp\": %u, \"mask\": %u",
        trace->probe->site.offset, mnemonic, record->block[0], record->block[1], record->block[2],
        trace->warp, record->mask);
}
