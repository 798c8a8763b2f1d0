/*
 * The read and write sets of every form, beside those that nvdisasm marks in its life ranges. It
 * prints those only for a cubin, so the samples are written over the code of a long, empty kernel.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rtfit/cubin.h>

#include "base/text.h"
#include "samples.h"
#include "support/test.h"

#define SAMPLES_PER_FORM 6
#define RESERVED_UNIFORM_REGISTERS UINT64_C(0xf)

/* The columns of nvdisasm's table. */
enum column {
    GPR,
    PRED,
    UGPR,
    UPRED,
    COLUMN_COUNT
};
static const char *const column_names[] = {"GPR", "PRED", "UGPR", "UPRED"};

struct layout {
    /* Of register 0 and of the column's end, within a row. Both are 0 for a column that is absent.
     */
    size_t start[COLUMN_COUNT];
    size_t end[COLUMN_COUNT];
};

/* Gives the operands runs of registers that are aligned and apart, as a compiler would. */
static void spread_registers(const struct rtfit_sass_isa *isa, struct word *word)
{
    struct rtfit_sass_instruction instruction;
    struct rtfit_error error;

    rtfit_sass_decode(isa, word, 0, &instruction);
    for (size_t i = 0; i < instruction.operand_count; i++) {
        struct rtfit_sass_instruction changed = instruction;
        struct rtfit_sass_operand *operand = &changed.operands[i];
        uint8_t number = (uint8_t)(8 + i % 6 * 8);

        if (operand->count && operand->number != RTFIT_SASS_RZ &&
            (operand->kind <= RTFIT_SASS_UNIFORM_REGISTER || operand->kind > RTFIT_SASS_BARRIER))
            operand->number = number;
        if (operand->uniform_count)
            operand->uniform_number = number;
        /* Some fields are fixed, or shared by two operands. */
        if (rtfit_sass_encode(&changed, word, &error))
            instruction = changed;
    }
}

/* nvdisasm follows the flow, so it could not take random targets. */
static word_array straight_line_samples(unsigned sm)
{
    word_array words = sample_every_form(sm, SAMPLES_PER_FORM);
    size_t kept = 0;

    for (size_t i = 0; i < words.count; i++) {
        struct rtfit_sass_instruction instruction;

        rtfit_sass_decode(isa_of(sm), &words.items[i], 0, &instruction);
        if (instruction.flow != RTFIT_SASS_FLOW_NEXT ||
            (instruction.properties & RTFIT_SASS_PC_RELATIVE))
            continue;
        spread_registers(isa_of(sm), &words.items[i]);
        words.items[kept++] = words.items[i];
    }
    words.count = kept;
    return words;
}

static void write_cubin(unsigned sm, const word_array *words)
{
    struct file_contents file;
    struct rtfit_cubin *cubin;
    struct rtfit_error error;

    expect_status(0,
                  "{ printf '.version 8.0\\n.target sm_80\\n.address_size 64\\n.entry k() {\\n';"
                  "yes 'pmevent 1;' | head -n %zu; echo 'ret; }'; } >k.ptx && " CORPUS_DIR
                  "/bin/ptxas-13 -arch sm_%s k.ptx -o k.cubin",
                  words->count, fullest_variant(sm));
    assert_ok(file_read("k.cubin", SIZE_MAX / 2, &file, &error), error);
    assert_ok(rtfit_cubin_open(file.bytes, file.size, &cubin, &error), error);
    memcpy((void *)rtfit_cubin_function_at(cubin, 0)->code, words->items,
           words->count * sizeof(*words->items));
    assert_ok(file_replace("k.cubin", file.bytes, file.size, &error), error);
    rtfit_cubin_close(cubin);
    free(file.bytes);
}

/* `titles` is the row of names, and `ruler` the one with a '#' at the start of each column. */
static struct layout read_layout(const char *titles, const char *ruler)
{
    struct layout layout = {0};

    for (size_t at = 0; titles[at] == '|' && titles[at + 1];) {
        size_t end = at + 1 + strcspn(titles + at + 1, "|");
        const char *name = titles + at + 1 + strspn(titles + at + 1, " ");

        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            if (text_starts_with(name, column_names[column])) {
                layout.start[column] = at + strcspn(ruler + at, "#") + 2;
                layout.end[column] = end;
            }
        }
        at = end;
    }
    return layout;
}

static struct rtfit_sass_registers marked(const struct layout *layout, const char *row,
                                          const char *marks)
{
    uint64_t masks[COLUMN_COUNT][4] = {0};

    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < layout->end[column] - layout->start[column] && i < 256; i++) {
            if (strchr(marks, row[layout->start[column] + i]))
                masks[column][i / 64] |= UINT64_C(1) << i % 64;
        }
    }
    return (struct rtfit_sass_registers){
        .general = {masks[GPR][0], masks[GPR][1], masks[GPR][2], masks[GPR][3]},
        .uniform = masks[UGPR][0],
        .predicates = (uint8_t)masks[PRED][0],
        .uniform_predicates = (uint8_t)masks[UPRED][0],
    };
}

static bool is(const struct rtfit_sass_instruction *instruction, const char *opcode)
{
    return strcmp(rtfit_sass_opcode(instruction), opcode) == 0;
}

/* Clears from a set what nvdisasm does not track, or tracks otherwise than we do. */
static void drop_known_differences(const struct rtfit_sass_instruction *instruction,
                                   bool is_read_set, struct rtfit_sass_registers *set)
{
    const struct rtfit_sass_operand *first = &instruction->operands[0];

    set->barriers = 0;
    set->uniform &= ~RESERVED_UNIFORM_REGISTERS;
    /* It overlooks PR and UPR, and on sm_8x it has LDGSTS write the predicate that it tests. */
    if (is(instruction, "P2R") || is(instruction, "R2P") ||
        (is(instruction, "LDGSTS") && !is_read_set))
        set->predicates = 0;
    if (is(instruction, "UP2UR") || is(instruction, "UR2UP"))
        set->uniform_predicates = 0;
    /* We have a result that is written in part also read. */
    if (is_read_set && (first->flags & RTFIT_SASS_WRITTEN) && is(instruction, "MOV") &&
        instruction->operands[2].value != 0xf)
        set->general[first->number / 64] &= ~(UINT64_C(1) << first->number % 64);
    if (is_read_set && is(instruction, "R2UR") && rtfit_sass_has_modifier(instruction, "OR"))
        set->predicates &= (uint8_t) ~(1U << first->number);
}

static bool row_agrees(unsigned sm, const struct word *word, const struct layout *layout,
                       const char *row)
{
    struct rtfit_sass_registers theirs[] = {marked(layout, row, "vx"), marked(layout, row, "^x")};
    struct rtfit_sass_registers ours[2];
    struct rtfit_sass_instruction instruction;
    char text[RTFIT_SASS_TEXT_BYTES];

    assert_true(rtfit_sass_decode(isa_of(sm), word, 0, &instruction));
    rtfit_sass_effects(&instruction, &ours[0], &ours[1]);
    for (size_t i = 0; i < 2; i++) {
        drop_known_differences(&instruction, i == 0, &ours[i]);
        drop_known_differences(&instruction, i == 0, &theirs[i]);
        if (memcmp(&ours[i], &theirs[i], sizeof(ours[i])) != 0) {
            rtfit_sass_print(&instruction, text);
            print_error("sm_%u: %s %s other registers\n", sm, text, i == 0 ? "reads" : "writes");
            return false;
        }
    }
    return true;
}

static void compare_with_life_ranges(unsigned sm)
{
    word_array words = straight_line_samples(sm);
    struct layout layout = {0};
    struct file_contents table;
    struct rtfit_error error;
    const char *titles = NULL;
    size_t agreeing = 0;

    write_cubin(sm, &words);
    expect_status(0, NVDISASM " --print-code --print-life-ranges -lrm narrow k.cubin >ranges");
    assert_ok(file_read("ranges", SIZE_MAX / 2, &table, &error), error);
    struct line_reader reader = {.rest = table.bytes};

    for (char *line; (line = text_next_line(&reader));) {
        const char *row = strstr(line, "// |");

        if (!row)
            continue;
        row += strlen("// ");
        if (strstr(row, "GPR")) {
            titles = row;
        } else if (titles && strchr(row, '#')) {
            layout = read_layout(titles, row);
        } else if (text_starts_with(line, "/*")) {
            size_t index = strtoul(line + strlen("/*"), NULL, 16) / sizeof(struct word);

            agreeing += index < words.count && row_agrees(sm, &words.items[index], &layout, row);
        }
    }
    print_message("sm_%u: %zu instructions\n", sm, words.count);
    assert_true(agreeing > 0);
    assert_int_equal(agreeing, words.count);
    free(table.bytes);
    free(words.items);
}

static void every_form_reads_and_writes_what_nvdisasm_marks(void **state)
{
    static const unsigned architectures[] = {80, 87, 89, 90};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        compare_with_life_ranges(architectures[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_reads_and_writes_what_nvdisasm_marks),
    };

    return RUN_TESTS(tests);
}
