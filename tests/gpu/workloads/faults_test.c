/* The executor must stop at wrong code, also where a GPU would usually get away with it. */
#include <rtfit/cubin.h>
#include <rtfit/sass.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "harness.h"

typedef struct rtfit_sass_instruction instruction_t;

struct subject {
    int sm;
    struct file_contents image;
    struct rtfit_cubin *cubin;
    const struct rtfit_cubin_function *kernel;
    const struct rtfit_sass_isa *isa;
};

static struct subject open_subject(int sm, const char *kernel)
{
    struct subject subject = {sm};
    struct rtfit_error error;
    char path[4096];

    snprintf(path, sizeof(path), CUBIN, sm);
    assert_ok(file_read(path, SIZE_MAX / 2, &subject.image, &error), error);
    assert_ok(rtfit_cubin_open(subject.image.bytes, subject.image.size, &subject.cubin, &error),
              error);
    assert_ok(rtfit_sass_isa_get((unsigned)sm, &subject.isa, &error), error);
    subject.kernel = rtfit_cubin_find_function(subject.cubin, kernel);
    assert_non_null(subject.kernel);
    return subject;
}

static void close_subject(struct subject *subject)
{
    rtfit_cubin_close(subject->cubin);
    free(subject->image.bytes);
}

static instruction_t decoded(const struct subject *subject, uint32_t offset)
{
    instruction_t instruction;

    assert_true(offset < subject->kernel->code_bytes);
    rtfit_sass_decode(subject->isa, subject->kernel->code + offset, offset, &instruction);
    return instruction;
}

/* Runs the kernel with this instruction in place of the one at its offset. */
static struct outcome run_with(struct subject *subject, const instruction_t *instruction)
{
    char *place = subject->image.bytes +
                  ((const char *)subject->kernel->code - subject->image.bytes) +
                  instruction->offset;
    char original[RTFIT_SASS_INSTRUCTION_BYTES];
    struct rtfit_error error;
    FILE *file = fopen("changed.cubin", "wb");

    assert_non_null(file);
    memcpy(original, place, sizeof(original));
    assert_ok(rtfit_sass_encode(instruction, place, &error), error);
    assert_int_equal(fwrite(subject->image.bytes, subject->image.size, 1, file), 1);
    fclose(file);
    memcpy(place, original, sizeof(original));
    return run_command("STANDIN_CUDA_SM=%d STANDIN_CUDA_INSTRUCTION_LIMIT=100000 " PROGRAM
                       " changed.cubin %s",
                       subject->sm, subject->kernel->name);
}

static void drop_waits(instruction_t *instruction)
{
    instruction->control.wait_mask = 0;
}

static void drop_stall(instruction_t *instruction)
{
    instruction->control.stall_cycles = 1;
}

static void drop_read_scoreboard(instruction_t *instruction)
{
    instruction->control.read_scoreboard = RTFIT_SASS_NO_SCOREBOARD;
}

static void never_run(instruction_t *instruction)
{
    instruction->guard = RTFIT_SASS_PT;
    instruction->guard_inverted = true;
}

static void always_run(instruction_t *instruction)
{
    instruction->guard = RTFIT_SASS_PT;
    instruction->guard_inverted = false;
}

static void use_high_register(instruction_t *instruction)
{
    instruction->operands[0].number = 10;
}

static void use_first_barrier(instruction_t *instruction)
{
    instruction->operands[1].number = 0;
}

static void move_last_operand(instruction_t *instruction, int64_t bytes)
{
    instruction->operands[instruction->operand_count - 1].value += bytes;
}

static void move_far(instruction_t *instruction)
{
    move_last_operand(instruction, 0x4000);
}

static void move_to_next(instruction_t *instruction)
{
    move_last_operand(instruction, 1);
}

static void move_a_word_back(instruction_t *instruction)
{
    move_last_operand(instruction, -4);
}

static void spoil_opcode(instruction_t *instruction)
{
    instruction->form = NULL;
    instruction->bits[0] |= 0xfff;
}

/* Each changes the first instruction of a kernel whose text has `text` in it. */
static const struct mutation {
    const char *kernel;
    const char *text;
    void (*change)(instruction_t *instruction);
    const char *message;
} mutations[] = {
    {"vector_add", "FADD", drop_waits, "is read before it arrives from the LDG.E at"},
    {"vector_add", "FADD", drop_stall, "1 cycles after the FADD"},
    {"vector_add", "ISETP.GE", drop_stall, "EXIT: it issues 1 cycles after the ISETP"},
    {"vector_add", "S2R", use_high_register, "R10 is beyond the kernel's 12 registers"},
    {"vector_add", "LDG", move_a_word_back, "is out of bounds"},
    {"vector_add", "LDG", move_to_next, "is not aligned to 4 bytes"},
    {"vector_add", "ULDC.64", never_run, "does not hold the descriptor"},
    {"vector_add", "FADD", spoil_opcode, "does not know this instruction"},
    {"saxpy_strided", "STG", drop_read_scoreboard, "is written before it has been read by the STG"},
    {"transpose", "LDS", move_far, "out of bounds: shared memory"},
    {"local_array", "LDL", move_far, "out of bounds: the stack"},
    {"convolution", "c[0x3]", move_far, "out of bounds: its constant bank"},
    {"device_call", "CALL", move_far, "there is no instruction at"},
    {"nested_breaks", "BSSY", never_run, "which they are not part of"},
    {"nested_breaks", "BSSY B1", use_first_barrier, "B0 is in use"},
    {"divergent_loops", "@P0 BRA", always_run, "has not ended after 100000 warp instructions"},
    {"async_copy", "DEPBAR.LE", move_to_next, "WRONG async_copy"},
    {"transpose", "BAR.SYNC", never_run, "WRONG transpose"},
};

static instruction_t first_with(const struct subject *subject, const char *part)
{
    for (uint32_t offset = 0;; offset += RTFIT_SASS_INSTRUCTION_BYTES) {
        instruction_t instruction = decoded(subject, offset);
        char text[RTFIT_SASS_TEXT_BYTES];

        rtfit_sass_print(&instruction, text);
        if (strstr(text, part))
            return instruction;
    }
}

static void each_planted_fault_is_named(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(mutations); i++) {
        const struct mutation *mutation = &mutations[i];
        struct subject subject = open_subject(80, mutation->kernel);
        instruction_t instruction = first_with(&subject, mutation->text);

        mutation->change(&instruction);
        struct outcome outcome = run_with(&subject, &instruction);

        close_subject(&subject);
        if (outcome.status == 0 ||
            (!strstr(outcome.err, mutation->message) && !strstr(outcome.out, mutation->message)))
            test_fail("no \"%s\" in:\n%s%s", mutation->message, outcome.out, outcome.err);
    }
}

static unsigned drop_each_wait(int sm, const char *kernel)
{
    struct subject subject = open_subject(sm, kernel);
    unsigned dropped = 0;

    for (uint32_t at = 0; at < subject.kernel->code_bytes; at += RTFIT_SASS_INSTRUCTION_BYTES) {
        instruction_t instruction = decoded(&subject, at);

        if (!instruction.control.wait_mask)
            continue;
        drop_waits(&instruction);
        assert_contains(run_with(&subject, &instruction).err, " before it ");
        dropped++;
    }
    close_subject(&subject);
    return dropped;
}

static void every_wait_in_straight_code_is_needed(void **state)
{
    const char *kernels[] = {"vector_add", "transpose", "integer_mix"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_true(drop_each_wait(87, kernels[i]) > 0 && drop_each_wait(90, kernels[i]) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_planted_fault_is_named),
        cmocka_unit_test(every_wait_in_straight_code_is_needed),
    };

    return RUN_TESTS(tests);
}
