#include "report/gpu_disasm.h"

#include "gpu/sass/put.h"
#include "report/printable.h"

/* Lines are gathered, because a call to stdio for each would cost as much as decoding it. */
#define BATCH_BYTES (60 * 1024)
#define LINE_BYTES (RTFIT_SASS_TEXT_BYTES + 256)

static char *put_bits(char *end, const struct rtfit_sass_instruction *instruction)
{
    end = put_hex_digits(put_text(end, " /* 0x"), instruction->bits[0], 16);
    end = put_hex_digits(put_text(end, " 0x"), instruction->bits[1], 16);
    return put_text(end, " */");
}

static char *put_control(char *end, const struct rtfit_sass_control *control)
{
    end = put_decimal(put_text(end, " /* stall "), control->stall_cycles);
    if (!control->yield)
        end = put_text(end, " yield");
    if (control->wait_mask)
        end = put_text(end, " wait");
    for (uint8_t scoreboard = 0; control->wait_mask >> scoreboard; scoreboard++) {
        if (control->wait_mask >> scoreboard & 1)
            end = put_decimal(put_text(end, " SB"), scoreboard);
    }
    if (control->read_scoreboard != RTFIT_SASS_NO_SCOREBOARD)
        end = put_decimal(put_text(end, " read SB"), control->read_scoreboard);
    if (control->write_scoreboard != RTFIT_SASS_NO_SCOREBOARD)
        end = put_decimal(put_text(end, " write SB"), control->write_scoreboard);
    return put_text(end, " */");
}

static char *put_instruction(char *end, const struct rtfit_sass_instruction *instruction,
                             struct disasm_columns columns)
{
    end = put_hex_digits(put_text(end, "/*"), instruction->offset, 4);
    end = put_text(end, "*/ ");
    end += rtfit_sass_print(instruction, end);
    end = put_text(end, " ;");
    if (columns.bits)
        end = put_bits(end, instruction);
    if (columns.control)
        end = put_control(end, &instruction->control);
    return end;
}

void print_instruction(const struct rtfit_sass_instruction *instruction,
                       struct disasm_columns columns, FILE *out)
{
    char line[LINE_BYTES];

    fwrite(line, 1, (size_t)(put_instruction(line, instruction, columns) - line), out);
}

void print_function_heading(const struct rtfit_cubin_function *function, FILE *out)
{
    fputs("\nFunction : ", out);
    print_printable(function->name, out);
    fputc('\n', out);
}

uint64_t print_disassembly(const struct rtfit_sass_isa *isa,
                           const struct rtfit_cubin_function *function,
                           struct disasm_columns columns, FILE *out)
{
    char batch[BATCH_BYTES + LINE_BYTES];
    char *end = batch;
    uint64_t unknown_count = 0;

    print_function_heading(function, out);
    for (uint64_t offset = 0; offset + RTFIT_SASS_INSTRUCTION_BYTES <= function->code_bytes;
         offset += RTFIT_SASS_INSTRUCTION_BYTES) {
        struct rtfit_sass_instruction instruction;

        unknown_count += !rtfit_sass_decode(isa, function->code + offset, offset, &instruction);
        end = put_text(put_instruction(end, &instruction, columns), "\n");
        if (end - batch >= BATCH_BYTES) {
            fwrite(batch, 1, (size_t)(end - batch), out);
            end = batch;
        }
    }
    fwrite(batch, 1, (size_t)(end - batch), out);
    return unknown_count;
}
