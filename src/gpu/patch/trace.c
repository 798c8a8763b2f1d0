/*
 * Writes a record to the channel: see rtfit/gpu_device.h. The warp's lowest active thread leads.
 * It reserves the room, and publishes the record once every thread has stored its values. All
 * branches follow a vote, so the warp stays together.
 */
#include "gpu/patch/probes.h"

#define RECORD_AT(member) (sizeof(struct rtfit_ring_header) + offsetof(struct rtfit_record, member))
#define VALUES_AT (sizeof(struct rtfit_ring_header) + sizeof(struct rtfit_record))

struct writer {
    struct inline_probe probe;
    struct assembler *code;
    const struct residents *residents;
    uint32_t lane_bytes;
    /* Pairs. `header` is the probe's number and the mask, and only the leader has a position. */
    unsigned spare;
    unsigned address;
    unsigned ring;
    unsigned position;
    unsigned header;
    /* Among the selected threads. The leader's is 0, selected or not. */
    unsigned rank;
    unsigned leader_lane;
    /* Predicate operands. */
    unsigned leader;
    unsigned test;
};

static unsigned locate_control(const struct writer *writer)
{
    if (writer->residents->used)
        return writer->residents->control;
    asm_move_address(writer->code, writer->address, SLOT_CONTROL_LOW, 0);
    return writer->address;
}

static void rank_threads(struct writer *writer)
{
    struct assembler *code = writer->code;
    unsigned mask = writer->header + 1;
    unsigned active = writer->probe.selected == PT ? mask : writer->spare;
    unsigned follows = writer->probe.scratch.predicates[1];
    unsigned lower = writer->residents->used ? writer->residents->lower_lanes : writer->rank;

    asm_ballot(code, mask, writer->probe.selected);
    if (active != mask)
        asm_ballot(code, active, PT);
    if (!writer->residents->used)
        asm_special(code, lower, SPECIAL_LOWER_LANES);
    asm_test(code, follows, writer->rank, lower, from_register(active));
    if (active != mask)
        asm_logic(code, writer->rank, writer->rank, from_register(mask), LOGIC_A_AND_B);
    asm_count_bits(code, writer->rank, writer->rank);
    asm_lowest_bit(code, writer->leader_lane, active);
    writer->leader = NOT | follows;
}

static void reserve(const struct writer *writer)
{
    struct assembler *code = writer->code;
    unsigned size = writer->position;
    uint32_t padding = writer->lane_bytes % 8;

    asm_count_bits(code, writer->header, writer->header + 1);
    asm_multiply_wide(code, size, writer->header, writer->lane_bytes);
    asm_add(code, size, size, from_literal((uint32_t)sizeof(struct rtfit_record) + padding));
    if (padding > 0)
        asm_logic(code, size, size, from_literal(~UINT32_C(7)), LOGIC_A_AND_B);
    unsigned control = locate_control(writer);

    asm_fetch_add(when(code, writer->leader), writer->position, control, size);
}

/* Leaves in `test` whether the ring is full. Its address stays in `ring`. */
static void test_for_room(const struct writer *writer)
{
    struct assembler *code = writer->code;
    struct global limit = {writer->ring, offsetof(struct rtfit_ring_header, limit), 8, true};

    if (!writer->residents->used)
        asm_move_address(code, writer->ring, SLOT_RING_LOW, 0);
    asm_load(code, writer->spare, limit);
    asm_compare_pairs(code, writer->test, COMPARE_AT_LEAST, writer->position, writer->spare,
                      writer->leader);
    asm_vote(code, writer->test, VOTE_ANY, writer->test);
}

/* Leaves in `test` whether to wait on. */
static void test_patience(const struct writer *writer, unsigned control, unsigned tries)
{
    struct global lost = {control, offsetof(struct rtfit_device_control, lost_records), 8, true};
    struct global patience = {control, offsetof(struct rtfit_device_control, patience), 4, true};
    struct assembler *code = writer->code;
    unsigned spare = writer->spare;

    asm_load(code, spare, lost);
    asm_logic(code, spare, spare, from_register(spare + 1), LOGIC_A_OR_B);
    asm_compare(code, writer->test, COMPARE_EQUAL, spare, RZ, PT);
    asm_load(code, spare, patience);
    asm_add(code, tries, tries, from_literal(1));
    asm_compare(code, writer->test, COMPARE_BELOW, tries, spare, writer->test);
    asm_vote(code, writer->test, VOTE_ALL, writer->test);
}

/* Goes on where there is room. Gives the branch that it takes instead for a lost record. */
static size_t wait_for_room(const struct writer *writer)
{
    struct assembler *code = writer->code;
    /* It starts as the count of threads, which is near enough to 0. */
    unsigned tries = writer->header;
    size_t retry = assembler_here(code);

    test_for_room(writer);
    size_t found = asm_branch(when(code, NOT | writer->test));
    unsigned control = locate_control(writer);

    test_patience(writer, control, tries);
    assembler_link(code, asm_branch(when(code, writer->test)), retry);
    asm_move(code, writer->spare, from_literal(1));
    asm_move(code, writer->spare + 1, from_register(RZ));
    asm_reduce(when(code, writer->leader), REDUCE_ADD, control,
               offsetof(struct rtfit_device_control, lost_records), writer->spare);
    size_t lost = asm_branch(code);

    assembler_link(code, found, assembler_here(code));
    return lost;
}

/* The leader's address is the record's own. */
static void find_own_place(const struct writer *writer)
{
    struct assembler *code = writer->code;
    unsigned offset = writer->position;

    asm_shuffle(code, offset, writer->position, writer->leader_lane);
    asm_logic(code, offset, offset, from_literal(0), LOGIC_A_AND_B);
    assembler_add_slot(code, SLOT_RING_MASK, 0);
    asm_multiply_add(code, offset, writer->rank, writer->lane_bytes, offset);
    asm_offset_address(code, writer->address, writer->ring, offset);
}

static void store_identity(const struct writer *writer)
{
    for (unsigned half = 0; half < 2; half++) {
        struct global place = {writer->address, (uint32_t)RECORD_AT(block) + half * 8, 8, true};
        unsigned from =
            writer->residents->used ? writer->residents->identity + half * 2 : writer->spare;

        if (!writer->residents->used)
            identity_load(writer->code, from, half);
        asm_store(when(writer->code, writer->leader), place, from);
    }
}

static void store_values(const struct writer *writer)
{
    const struct inline_probe *probe = &writer->probe;
    struct global place = {.pair = writer->address, .offset = VALUES_AT, .shared_with_host = true};

    for (size_t i = 0; i < probe->request->value_count; i++) {
        const struct rtfit_value *value = request_value(probe->site->patch, probe->request, i);
        unsigned from = value_locate(&probe->reader, value, writer->spare);
        bool aligned = (place.offset | writer->lane_bytes) % 8 == 0;
        unsigned step = aligned ? value_words(value) : 1;

        place.bytes = step * (unsigned)sizeof(uint32_t);
        for (unsigned word = 0; word < value_words(value); word += step) {
            asm_store(when(writer->code, probe->selected), place, from + word);
            place.offset += place.bytes;
        }
    }
}

static void write_record(const struct writer *writer)
{
    struct assembler *code = writer->code;
    struct global header = {writer->address, RECORD_AT(probe_and_words), 8, true};
    uint32_t words = writer->lane_bytes / (uint32_t)sizeof(uint32_t);

    find_own_place(writer);
    store_identity(writer);
    store_values(writer);
    asm_move_slot(code, writer->header, SLOT_PROBE, writer->probe.request->number << 8 | words);
    asm_fence(code);
    asm_store(when(code, writer->leader), header, writer->header);
}

void emit_trace(struct site *site, const struct request *request)
{
    struct writer writer = {.code = site->code, .residents = &site->patch->residents};
    const struct scratch *scratch = &writer.probe.scratch;

    if (!inline_probe_begin(&writer.probe, site, request,
                            (struct scratch_wanted){.pairs = 4, .singles = 2, .predicates = 2}))
        return;
    for (size_t i = 0; i < request->value_count; i++)
        writer.lane_bytes += value_words(request_value(site->patch, request, i)) * 4;
    writer.spare = scratch->pairs[0];
    writer.address = scratch->pairs[1];
    writer.ring = writer.residents->used ? writer.residents->ring : writer.address;
    writer.position = scratch->pairs[2];
    writer.header = scratch->pairs[3];
    writer.rank = scratch->singles[0];
    writer.leader_lane = scratch->singles[1];
    writer.test = scratch->predicates[0];
    rank_threads(&writer);
    reserve(&writer);
    size_t lost = wait_for_room(&writer);

    write_record(&writer);
    assembler_link(site->code, lost, assembler_here(site->code));
    inline_probe_end(&writer.probe);
    site->patch->result.needs.reads_block_z = true;
}
