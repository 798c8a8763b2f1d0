#include "import/pickle.h"

#include <stdlib.h>
#include <string.h>

/* Every opcode makes at most one value, one item or one memo entry, so this bounds memory. */
#define MAX_OPCODES 200000000
#define MAX_VALUES 50000000
#define MAX_MARKS 1000
/* A key is found by going through them. */
#define MAX_DICT_KEYS 1024

enum opcode {
    OP_MARK = '(',
    OP_EMPTY_TUPLE = ')',
    OP_STOP = '.',
    OP_BINBYTES = 'B',
    OP_SHORT_BINBYTES = 'C',
    OP_BINFLOAT = 'G',
    OP_BININT = 'J',
    OP_BININT1 = 'K',
    OP_BININT2 = 'M',
    OP_NONE = 'N',
    OP_BINUNICODE = 'X',
    OP_EMPTY_LIST = ']',
    OP_APPEND = 'a',
    OP_APPENDS = 'e',
    OP_BINGET = 'h',
    OP_LONG_BINGET = 'j',
    OP_BINPUT = 'q',
    OP_LONG_BINPUT = 'r',
    OP_SETITEM = 's',
    OP_TUPLE = 't',
    OP_SETITEMS = 'u',
    OP_EMPTY_DICT = '}',
    OP_PROTO = 0x80,
    OP_TUPLE1 = 0x85,
    OP_TUPLE2 = 0x86,
    OP_TUPLE3 = 0x87,
    OP_NEWTRUE = 0x88,
    OP_NEWFALSE = 0x89,
    OP_LONG1 = 0x8a,
    OP_SHORT_BINUNICODE = 0x8c,
    OP_MEMOIZE = 0x94,
    OP_FRAME = 0x95,
};

/* The size of the little-endian number that follows an opcode. */
static const uint8_t argument_bytes[256] = {
    [OP_BINBYTES] = 4,    [OP_SHORT_BINBYTES] = 1, [OP_BINFLOAT] = 8,         [OP_BININT] = 4,
    [OP_BININT1] = 1,     [OP_BININT2] = 2,        [OP_BINUNICODE] = 4,       [OP_BINGET] = 1,
    [OP_LONG_BINGET] = 4, [OP_BINPUT] = 1,         [OP_LONG_BINPUT] = 4,      [OP_PROTO] = 1,
    [OP_LONG1] = 1,       [OP_FRAME] = 8,          [OP_SHORT_BINUNICODE] = 1,
};

struct machine {
    struct pickle *pickle;
    const char *next;
    const char *end;
    ARRAY_OF(uint32_t) stack;
    ARRAY_OF(uint32_t) memo;
    /* The stack's heights at the marks that are open. */
    size_t marks[MAX_MARKS];
    size_t mark_count;
};

static bool damaged(const char *how, struct rtfit_error *error)
{
    return FAIL(error, "the pickle is damaged: %s", how);
}

static bool take_bytes(struct machine *machine, uint64_t count, const char **bytes,
                       struct rtfit_error *error)
{
    *bytes = machine->next;
    if (count > (size_t)(machine->end - machine->next))
        return FAIL(error, "the pickle is truncated; copy or write it again");
    machine->next += count;
    return true;
}

static bool take_number(struct machine *machine, size_t count, uint64_t *number,
                        struct rtfit_error *error)
{
    const char *bytes;

    *number = 0;
    if (!take_bytes(machine, count, &bytes, error))
        return false;
    while (count-- > 0)
        *number = *number << 8 | (unsigned char)bytes[count];
    return true;
}

static bool push(struct machine *machine, struct pickle_value value, struct rtfit_error *error)
{
    size_t index = machine->pickle->values.count;

    if (index == MAX_VALUES)
        return FAIL(error, "a pickle can have %d values at most", MAX_VALUES);
    return ARRAY_PUSH(&machine->pickle->values, value, error) &&
           ARRAY_PUSH(&machine->stack, (uint32_t)index, error);
}

static bool push_integer(struct machine *machine, int64_t integer, struct rtfit_error *error)
{
    return push(machine, (struct pickle_value){PICKLE_INTEGER, .integer = integer}, error);
}

/* Two's complement, of any length. */
static bool push_long(struct machine *machine, size_t count, struct rtfit_error *error)
{
    const char *ignored;
    uint64_t number;

    if (count > sizeof(number))
        return take_bytes(machine, count, &ignored, error) &&
               push(machine, (struct pickle_value){PICKLE_OTHER}, error);
    if (!take_number(machine, count, &number, error))
        return false;
    if (count > 0 && count < sizeof(number) && number >> (8 * count - 1))
        number |= UINT64_MAX << 8 * count;
    return push_integer(machine, (int64_t)number, error);
}

static bool push_text(struct machine *machine, uint64_t count, struct rtfit_error *error)
{
    struct pickle_value value = {PICKLE_TEXT, (uint32_t)count};

    return take_bytes(machine, count, &value.text, error) && push(machine, value, error);
}

/* What lies above the latest mark. */
static size_t height(const struct machine *machine)
{
    return machine->stack.count -
           (machine->mark_count ? machine->marks[machine->mark_count - 1] : 0);
}

/* A container has room for a power of two of items, so it need not store its capacity. */
static size_t room_for(size_t count)
{
    size_t room = count > 0;

    while (room < count)
        room *= 2;
    return room;
}

/* Moves the top `count` values of the stack into `container`. */
static bool move_items(struct machine *machine, struct pickle_value *container, size_t count,
                       struct rtfit_error *error)
{
    size_t total = container->count + count;

    if (count == 0)
        return true;
    if (room_for(total) > room_for(container->count)) {
        uint32_t *items = reallocarray(container->items, room_for(total), sizeof(*items));

        if (!items)
            return FAIL_NO_MEMORY(error);
        container->items = items;
    }
    machine->stack.count -= count;
    memcpy(container->items + container->count, machine->stack.items + machine->stack.count,
           count * sizeof(uint32_t));
    container->count = (uint32_t)total;
    return true;
}

/* Adds the top `count` values to the container below them. */
static bool add_items(struct machine *machine, enum pickle_kind kind, size_t count,
                      struct rtfit_error *error)
{
    if (height(machine) <= count)
        return damaged("items have no container", error);
    struct pickle_value *container =
        &machine->pickle->values.items[machine->stack.items[machine->stack.count - count - 1]];

    if (container->kind != kind || (kind == PICKLE_DICT && count % 2 != 0))
        return damaged("items do not suit their container", error);
    if (kind == PICKLE_DICT && container->count + count > 2 * MAX_DICT_KEYS)
        return FAIL(error, "a dict can have %d keys at most", MAX_DICT_KEYS);
    return move_items(machine, container, count, error);
}

static bool make_tuple(struct machine *machine, size_t count, struct rtfit_error *error)
{
    struct pickle *pickle = machine->pickle;

    if (height(machine) < count)
        return damaged("a tuple lacks its items", error);
    if (!push(machine, (struct pickle_value){PICKLE_LIST}, error))
        return false;
    uint32_t tuple = machine->stack.items[--machine->stack.count];

    return move_items(machine, &pickle->values.items[tuple], count, error) &&
           ARRAY_PUSH(&machine->stack, tuple, error);
}

static bool open_mark(struct machine *machine, struct rtfit_error *error)
{
    if (machine->mark_count == MAX_MARKS)
        return FAIL(error, "a pickle can be nested %d deep at most", MAX_MARKS);
    machine->marks[machine->mark_count++] = machine->stack.count;
    return true;
}

static bool close_mark(struct machine *machine, enum opcode opcode, struct rtfit_error *error)
{
    size_t count = height(machine);

    if (machine->mark_count == 0)
        return damaged("a mark is missing", error);
    machine->mark_count--;
    if (opcode == OP_TUPLE)
        return make_tuple(machine, count, error);
    return add_items(machine, opcode == OP_APPENDS ? PICKLE_LIST : PICKLE_DICT, count, error);
}

static bool remember(struct machine *machine, uint64_t number, struct rtfit_error *error)
{
    if (height(machine) == 0 || number != machine->memo.count)
        return damaged("its memo is out of order", error);
    return ARRAY_PUSH(&machine->memo, machine->stack.items[machine->stack.count - 1], error);
}

static bool recall(struct machine *machine, uint64_t number, struct rtfit_error *error)
{
    if (number >= machine->memo.count)
        return damaged("it refers to a value that it does not have", error);
    return ARRAY_PUSH(&machine->stack, machine->memo.items[number], error);
}

static bool perform(struct machine *machine, enum opcode opcode, uint64_t argument,
                    struct rtfit_error *error)
{
    switch (opcode) {
    case OP_PROTO:
    case OP_FRAME:
        return true;
    case OP_NONE:
    case OP_BINFLOAT:
        return push(machine, (struct pickle_value){PICKLE_OTHER}, error);
    case OP_NEWTRUE:
    case OP_NEWFALSE:
        return push_integer(machine, opcode == OP_NEWTRUE, error);
    case OP_BININT:
    case OP_BININT1:
    case OP_BININT2:
        return push_integer(machine, (int32_t)(uint32_t)argument, error);
    case OP_LONG1:
        return push_long(machine, argument, error);
    case OP_BINUNICODE:
    case OP_SHORT_BINUNICODE:
    case OP_BINBYTES:
    case OP_SHORT_BINBYTES:
        return push_text(machine, argument, error);
    case OP_EMPTY_LIST:
    case OP_EMPTY_TUPLE:
        return push(machine, (struct pickle_value){PICKLE_LIST}, error);
    case OP_EMPTY_DICT:
        return push(machine, (struct pickle_value){PICKLE_DICT}, error);
    case OP_TUPLE1:
    case OP_TUPLE2:
    case OP_TUPLE3:
        return make_tuple(machine, opcode - OP_TUPLE1 + 1, error);
    case OP_APPEND:
        return add_items(machine, PICKLE_LIST, 1, error);
    case OP_SETITEM:
        return add_items(machine, PICKLE_DICT, 2, error);
    case OP_MARK:
        return open_mark(machine, error);
    case OP_TUPLE:
    case OP_APPENDS:
    case OP_SETITEMS:
        return close_mark(machine, opcode, error);
    case OP_MEMOIZE:
        return remember(machine, machine->memo.count, error);
    case OP_BINPUT:
    case OP_LONG_BINPUT:
        return remember(machine, argument, error);
    case OP_BINGET:
    case OP_LONG_BINGET:
        return recall(machine, argument, error);
    default:
        return FAIL(error,
                    "the pickle has opcode 0x%02x, which is not plain data; rtfit builds no "
                    "objects and runs no code",
                    opcode);
    }
}

static bool finish(struct machine *machine, struct rtfit_error *error)
{
    if (machine->stack.count != 1 || machine->mark_count > 0)
        return damaged("it stops before its value is whole", error);
    if (machine->next != machine->end)
        return FAIL(error, "more follows the pickle's end; keep one snapshot to a file");
    machine->pickle->root = &machine->pickle->values.items[machine->stack.items[0]];
    return true;
}

static bool run(struct machine *machine, const char *start, struct rtfit_error *error)
{
    for (size_t count = 0; count < MAX_OPCODES; count++) {
        size_t offset = (size_t)(machine->next - start);
        uint64_t opcode;
        uint64_t argument;

        if (!take_number(machine, 1, &opcode, error))
            return false;
        if (opcode == OP_STOP)
            return finish(machine, error);
        if (!take_number(machine, argument_bytes[opcode], &argument, error) ||
            !perform(machine, (enum opcode)opcode, argument, error))
            return FAIL_AT(error, "at byte %zu", offset);
    }
    return FAIL(error, "a pickle can have %d opcodes at most", MAX_OPCODES);
}

bool pickle_recognises(const struct file_contents *contents)
{
    const unsigned char *bytes = (const unsigned char *)contents->bytes;

    return contents->size >= 2 && bytes[0] == OP_PROTO && bytes[1] >= 2 && bytes[1] <= 5;
}

bool pickle_load(const struct file_contents *contents, struct pickle *pickle,
                 struct rtfit_error *error)
{
    struct machine machine = {pickle, contents->bytes, contents->bytes + contents->size};

    *pickle = (struct pickle){0};
    bool ok = run(&machine, contents->bytes, error);

    free(machine.stack.items);
    free(machine.memo.items);
    return ok;
}

void pickle_release(struct pickle *pickle)
{
    for (size_t i = 0; i < pickle->values.count; i++) {
        const struct pickle_value *value = &pickle->values.items[i];

        if (value->kind == PICKLE_LIST || value->kind == PICKLE_DICT)
            free(value->items);
    }
    free(pickle->values.items);
    *pickle = (struct pickle){0};
}

size_t pickle_length(const struct pickle_value *list)
{
    return list && list->kind == PICKLE_LIST ? list->count : 0;
}

const struct pickle_value *pickle_item(const struct pickle *pickle, const struct pickle_value *list,
                                       size_t index)
{
    return index < pickle_length(list) ? &pickle->values.items[list->items[index]] : NULL;
}

const struct pickle_value *pickle_get(const struct pickle *pickle, const struct pickle_value *dict,
                                      const char *key)
{
    /* As in Python, the last of a repeated key counts. */
    for (size_t i = dict && dict->kind == PICKLE_DICT ? dict->count : 0; i > 0; i -= 2) {
        if (pickle_equals(&pickle->values.items[dict->items[i - 2]], key))
            return &pickle->values.items[dict->items[i - 1]];
    }
    return NULL;
}

bool pickle_equals(const struct pickle_value *value, const char *text)
{
    return value && value->kind == PICKLE_TEXT && value->count == strlen(text) &&
           memcmp(value->text, text, value->count) == 0;
}
