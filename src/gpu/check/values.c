#include "gpu/check/values.h"

#define SLOT_BYTES 4
#define PREDICATE_WORD (PLACE_PREDICATE / 64)
#define UNIFORM_PREDICATES 0x7f00U
/* More than any GPU gives a thread. It also ends the analysis of a tool that recurses. */
#define MOST_STACK_BYTES (1U << 20)
#define WIDEST_TRANSFER 4

static const struct copy no_copy = {.what = NO_PLACE};

static bool is_copy(struct copy copy)
{
    return copy.kind == COPY_WHOLE ? copy.what != NO_PLACE : copy.what != 0;
}

/* What a register or a slot holds of the program's. The latest copies are the likeliest. */
static struct copy content_of(const struct values *values, int32_t where)
{
    if (where == PLACE_STACK_POINTER && values->stack_offset != 0) {
        bool fits = values->stack_offset < 0 && values->stack_offset >= -UINT16_MAX &&
                    !places_has(&values->lost, PLACE_STACK_POINTER);

        return fits ? (struct copy){where, (uint16_t)-values->stack_offset, COPY_STACK_POINTER}
                    : no_copy;
    }
    if (where >= 0 && where != RTFIT_SASS_RZ && !places_has(&values->lost, (unsigned)where))
        return (struct copy){where, (uint16_t)where, COPY_WHOLE};
    for (uint32_t i = values->count; i-- > 0;) {
        if (values->copies[i].where == where)
            return values->copies[i];
    }
    return no_copy;
}

static void put(struct values *values, int32_t where, struct copy copy)
{
    if (where == RTFIT_SASS_RZ || !is_copy(copy))
        return;
    copy.where = where;
    bool is_own = copy.kind == COPY_WHOLE && copy.what == where;

    if (where == PLACE_STACK_POINTER && (is_own || copy.kind == COPY_STACK_POINTER)) {
        values->stack_offset = is_own ? 0 : -copy.what;
        places_take(&values->lost, PLACE_STACK_POINTER);
    } else if (is_own) {
        places_take(&values->lost, copy.what);
    } else if (values->count < MOST_COPIES) {
        values->copies[values->count++] = copy;
    }
}

static void drop_copies(struct values *values, const struct places *places, int32_t from,
                        int32_t to)
{
    for (uint32_t i = values->count; i-- > 0;) {
        int32_t where = values->copies[i].where;

        if (where >= 0 ? places_has(places, (unsigned)where) : where >= from && where < to)
            values->copies[i] = values->copies[--values->count];
    }
}

static void note_depth(struct values *values, int64_t offset)
{
    if (-offset > values->stack_bytes)
        values->stack_bytes = -offset < MOST_STACK_BYTES ? (uint32_t)-offset : MOST_STACK_BYTES;
}

void values_lose(struct values *values, const struct places *places, uint32_t stack_bytes)
{
    int32_t lowest = values->stack_offset - (int32_t)stack_bytes;

    /* Only a lost register can hold a copy. */
    if (stack_bytes > 0 || places_meet(places, &values->lost))
        drop_copies(values, places, lowest, values->stack_offset);
    places_add(&values->lost, places);
    if (stack_bytes > 0)
        note_depth(values, lowest);
}

static void move(struct values *values, const struct shape *shape, int32_t to, int32_t to_stride,
                 int32_t from, int32_t from_stride)
{
    struct copy moved[WIDEST_TRANSFER];
    int32_t count = shape->transfer.count;

    for (int32_t i = 0; i < count; i++) {
        bool in_reach = from_stride == 1 ? from != RTFIT_SASS_RZ : from + i * from_stride < 0;

        moved[i] = in_reach ? content_of(values, from + i * from_stride) : no_copy;
    }
    values_lose(values, &shape->writes, 0);
    if (to_stride == SLOT_BYTES) {
        drop_copies(values, &shape->writes, to - SLOT_BYTES + 1, to + count * SLOT_BYTES);
        note_depth(values, to);
    }
    for (int32_t i = 0; i < count && !shape->conditional; i++) {
        if (to_stride == 1 || to + i * to_stride < 0)
            put(values, to + i * to_stride, moved[i]);
    }
}

static unsigned predicate_mask(const struct shape *shape, unsigned file)
{
    return (unsigned)shape->value << (file - PLACE_PREDICATE);
}

static void pack(struct values *values, const struct shape *shape)
{
    uint64_t kept =
        predicate_mask(shape, shape->transfer.from) & ~values->lost.words[PREDICATE_WORD];

    values_lose(values, &shape->writes, 0);
    put(values, shape->transfer.to, (struct copy){.what = (uint16_t)kept, .kind = COPY_PACKED});
}

static void keep_predicates(struct values *values, uint64_t mask)
{
    values->lost.words[PREDICATE_WORD] &= ~mask;
}

static void unpack(struct values *values, const struct shape *shape)
{
    struct copy packed = content_of(values, shape->transfer.from);

    values_lose(values, &shape->writes, 0);
    if (packed.kind == COPY_PACKED)
        keep_predicates(values, packed.what & predicate_mask(shape, shape->transfer.to));
}

/* Which uniform predicates an instruction's sources are, or were computed from. */
static unsigned derivation_of(const struct values *values, const struct shape *shape)
{
    uint64_t derived = shape->reads.words[PREDICATE_WORD] & UNIFORM_PREDICATES &
                       ~values->lost.words[PREDICATE_WORD];

    for (uint32_t i = 0; i < values->count; i++) {
        struct copy copy = values->copies[i];

        if (copy.kind == COPY_DERIVED && copy.where >= 0 &&
            places_has(&shape->reads, (unsigned)copy.where))
            derived |= copy.what;
    }
    return (unsigned)derived;
}

static void compute(struct values *values, const struct shape *shape)
{
    struct copy derived = {.what = (uint16_t)derivation_of(values, shape), .kind = COPY_DERIVED};

    values_lose(values, &shape->writes, 0);
    if (!derived.what)
        return;
    if (shape->role == ROLE_VOTE && !shape->conditional)
        keep_predicates(values, derived.what & shape->writes.words[PREDICATE_WORD]);
    else if (shape->unit == UNIT_ALU && places_any(&shape->writes))
        put(values, (int32_t)places_next_common(&shape->writes, &shape->writes, 0), derived);
}

static void move_stack(struct values *values, int64_t bytes)
{
    int64_t offset = values->stack_offset + bytes;

    note_depth(values, offset);
    if (offset > -(int64_t)MOST_STACK_BYTES && offset < MOST_STACK_BYTES)
        values->stack_offset = (int32_t)offset;
    else
        places_put(&values->lost, PLACE_STACK_POINTER);
}

void values_disturb(struct values *values, const struct shape *shape)
{
    const struct transfer *transfer = &shape->transfer;
    int32_t slot = values->stack_offset + (int32_t)shape->value;
    bool has_stack = !places_has(&values->lost, PLACE_STACK_POINTER);
    bool sure = !shape->conditional;

    if (transfer->kind == TRANSFER_MOVE) {
        move(values, shape, transfer->to, 1, transfer->from, 1);
    } else if (transfer->kind == TRANSFER_PUSH && has_stack) {
        move(values, shape, slot, SLOT_BYTES, transfer->from, 1);
    } else if (transfer->kind == TRANSFER_POP && transfer->from != RTFIT_SASS_RZ && has_stack) {
        move(values, shape, transfer->to, 1, slot, SLOT_BYTES);
    } else if (transfer->kind == TRANSFER_PACK && sure) {
        pack(values, shape);
    } else if (transfer->kind == TRANSFER_UNPACK && sure) {
        unpack(values, shape);
    } else if (transfer->kind == TRANSFER_MOVE_STACK && sure) {
        move_stack(values, shape->value);
    } else if (transfer->kind == TRANSFER_START_STACK && sure && values->stack != STACK_MOVED) {
        values->stack = STACK_FRESH;
        values->stack_offset = 0;
    } else {
        compute(values, shape);
    }
}

/* A copy outlives an instruction of the original only while it is needed, and still true. */
static bool outlives(struct copy *copy, const struct values *values, const struct shape *shape)
{
    if (copy->where >= 0 ? places_has(&shape->writes, (unsigned)copy->where)
                         : places_has(&shape->writes, PLACE_STACK_POINTER))
        return false;
    if (shape->flow == RTFIT_SASS_FLOW_CALL || shape->flow == RTFIT_SASS_FLOW_INDIRECT_CALL)
        return false;
    if (copy->kind == COPY_STACK_POINTER)
        return false;
    if (copy->kind == COPY_WHOLE)
        return places_has(&values->lost, copy->what) && !places_has(&shape->writes, copy->what);
    copy->what &=
        (uint16_t)(values->lost.words[PREDICATE_WORD] & ~shape->writes.words[PREDICATE_WORD]);
    return copy->what != 0;
}

void values_renew(struct values *values, const struct shape *shape)
{
    for (uint32_t i = values->count; i-- > 0;) {
        if (!outlives(&values->copies[i], values, shape))
            values->copies[i] = values->copies[--values->count];
    }
    if (places_has(&shape->writes, PLACE_STACK_POINTER))
        values->stack = shape->transfer.kind == TRANSFER_START_STACK ? STACK_FRESH : STACK_MOVED;
    if (shape->conditional)
        return;
    places_remove(&values->lost, &shape->writes);
    places_remove(&values->inherited, &shape->writes);
}

bool values_merge(struct values *into, const struct values *from)
{
    uint32_t count = into->count;
    bool changed = false;

    for (uint32_t i = count; i-- > 0;) {
        struct copy copy = into->copies[i];
        struct copy other = content_of(from, copy.where);
        bool of_predicates = copy.kind == COPY_PACKED || copy.kind == COPY_DERIVED;

        if (other.kind != copy.kind || (!of_predicates && other.what != copy.what)) {
            into->copies[i] = into->copies[--into->count];
        } else if (other.what != copy.what) {
            changed |= (copy.what & ~other.what) != 0;
            into->copies[i].what &= other.what;
        }
    }
    if (into->stack_offset != from->stack_offset && !places_has(&into->lost, PLACE_STACK_POINTER)) {
        places_put(&into->lost, PLACE_STACK_POINTER);
        changed = true;
    }
    if (into->stack != from->stack && into->stack != STACK_UNSET) {
        enum stack_state worse = from->stack == STACK_UNSET ? STACK_UNSET : STACK_MOVED;

        changed |= into->stack != worse;
        into->stack = worse;
    }
    changed |= from->stack_bytes > into->stack_bytes;
    note_depth(into, -(int64_t)from->stack_bytes);
    changed |= places_add(&into->lost, &from->lost);
    changed |= places_add(&into->inherited, &from->inherited);
    return changed || into->count < count;
}
