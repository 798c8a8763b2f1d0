#include "gpu/check/latency.h"

#define GUARD_CYCLES 13

static bool is_uniform_unit(unsigned unit)
{
    return unit == UNIT_UNIFORM || unit == UNIT_UNIFORM_MOVE || unit == UNIT_UNIFORM_LOAD;
}

unsigned longest_latency(const struct shape *writer)
{
    if (writer->unit == UNIT_QUEUED || writer->unit == UNIT_MEMORY)
        return 0;
    if (writer->unit == UNIT_MATRIX)
        return writer->matrix_cycles + 1U;
    if (writer->writes.words[PLACE_PREDICATE / 64] || writer->unit == UNIT_UNIFORM ||
        writer->unit == UNIT_TO_UNIFORM)
        return GUARD_CYCLES + 1;
    return writer->unit == UNIT_DOUBLE ? 11 : 7;
}

static unsigned after_slow_unit(const struct shape *writer, const struct shape *reader)
{
    if (writer->unit == UNIT_MATRIX)
        return writer->matrix_cycles - (reader->unit >= UNIT_QUEUED ? 2U : 0U);
    if (reader->unit == UNIT_DOUBLE || reader->unit == UNIT_QUEUED)
        return 6;
    return reader->unit == UNIT_MEMORY ? 7 : 10;
}

/* To a unit that takes results as soon as the others have them. A unit's own come sooner. */
static unsigned between_fast_units(const struct shape *writer, const struct shape *reader,
                                   unsigned place)
{
    unsigned from = writer->unit == UNIT_WIDE ? UNIT_FMA : writer->unit;
    unsigned to = reader->unit == UNIT_WIDE ? UNIT_FMA : reader->unit;
    unsigned cycles = from == to ? 4 : 5;

    if (writer->unit == UNIT_PAIR)
        cycles = 6;
    if (place == writer->early_result)
        cycles -= 2;
    if (place == reader->late_source && cycles > 2)
        cycles -= 2;
    return cycles;
}

static unsigned general_latency(const struct shape *writer, const struct shape *reader,
                                unsigned place)
{
    if (writer->unit == UNIT_MATRIX || writer->unit == UNIT_DOUBLE)
        return after_slow_unit(writer, reader) - (place == reader->late_source ? 2 : 0);
    switch (reader->unit) {
    case UNIT_QUEUED:
    case UNIT_TO_UNIFORM:
        return 4;
    case UNIT_MEMORY:
        return 5;
    case UNIT_DOUBLE:
        return 6;
    case UNIT_MATRIX:
        return 7;
    default:
        return between_fast_units(writer, reader, place);
    }
}

static unsigned predicate_latency(const struct shape *writer, const struct shape *reader,
                                  unsigned place)
{
    bool at_issue =
        place == reader->guard_place || reader->unit >= UNIT_QUEUED || reader->role == ROLE_VOTE;

    if (reader->unit == UNIT_TO_UNIFORM && !at_issue)
        return 2;
    if (writer->unit == UNIT_DOUBLE)
        return at_issue ? GUARD_CYCLES + 1 : 6;
    if (at_issue || reader->unit == UNIT_DOUBLE)
        return GUARD_CYCLES;
    return between_fast_units(writer, reader, place);
}

static unsigned uniform_latency(const struct shape *writer, const struct shape *reader)
{
    if (writer->unit == UNIT_TO_UNIFORM)
        return GUARD_CYCLES;
    if (writer->unit != UNIT_UNIFORM)
        return reader->unit == UNIT_UNIFORM_LOAD ? 5 : 2;
    switch (reader->unit) {
    case UNIT_UNIFORM:
        return 4;
    case UNIT_UNIFORM_MOVE:
        return 7;
    case UNIT_UNIFORM_LOAD:
        return 12;
    case UNIT_QUEUED:
    case UNIT_MEMORY:
    case UNIT_DOUBLE:
        return 9;
    default:
        return 6;
    }
}

static unsigned uniform_predicate_latency(const struct shape *writer, const struct shape *reader,
                                          unsigned place)
{
    bool voted = writer->unit != UNIT_UNIFORM;

    if (place == reader->guard_place)
        return voted ? 5 : 11;
    if (reader->unit >= UNIT_QUEUED)
        return voted ? 2 : 9;
    if (voted)
        return 1;
    return is_uniform_unit(reader->unit) ? 4 : 6;
}

unsigned latency_to_read(const struct shape *writer, const struct shape *reader, unsigned place,
                         unsigned sm)
{
    (void)sm;
    if (place < PLACE_UNIFORM)
        return general_latency(writer, reader, place);
    if (place < PLACE_PREDICATE)
        return uniform_latency(writer, reader);
    if (place < PLACE_UNIFORM_PREDICATE)
        return predicate_latency(writer, reader, place);
    return place < PLACE_BARRIER ? uniform_predicate_latency(writer, reader, place) : 0;
}

unsigned latency_to_overwrite(const struct shape *writer, const struct shape *second,
                              unsigned place)
{
    if (writer->unit == second->unit || place >= PLACE_PREDICATE)
        return 0;
    if (writer->unit == UNIT_MATRIX)
        return writer->matrix_cycles - 6U;
    if (writer->unit == UNIT_DOUBLE)
        return second->unit >= UNIT_QUEUED ? 0 : 3;
    return writer->unit == UNIT_UNIFORM && is_uniform_unit(second->unit) ? 7 : 0;
}
