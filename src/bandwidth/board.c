/* Questions to a board. board_file.c reads one, and board_write.c writes one. */
#include "bandwidth/board.h"

#include <string.h>

#include "base/text.h"

const char *const calibration_method_names[] = {"entered", "busy-cycles", "knee", NULL};

const struct board_accelerator *board_accelerator(const struct board *board, const char *name)
{
    for (size_t i = 0; i < board->accelerator_count; i++) {
        if (yaml_same_word(board->accelerators[i].name, name))
            return &board->accelerators[i];
    }
    return NULL;
}

bool board_add_accelerator(struct board *board, const char *name,
                           struct board_accelerator **accelerator, struct rtfit_error *error)
{
    const struct board_accelerator *known = board_accelerator(board, name);
    size_t index = known ? (size_t)(known - board->accelerators) : board->accelerator_count;

    if (index == MAX_BOARD_ACCELERATORS)
        return FAIL(error, "a board can have %zu accelerators at most", index);
    if (!*name || strlen(name) >= BOARD_NAME_SIZE)
        return FAIL(error, "an accelerator's name has 1 to %d characters", BOARD_NAME_SIZE - 1);
    *accelerator = &board->accelerators[index];
    if (known)
        return true;
    board->accelerator_count++;
    **accelerator = (struct board_accelerator){.dram.writes_per_read_ppm = WHOLE_PPM};
    text_copy((*accelerator)->name, BOARD_NAME_SIZE, name);
    text_copy((*accelerator)->qos.device, BOARD_NAME_SIZE, name);
    return true;
}

bool board_check_calibrated(const struct board *board, const struct board_accelerator *accelerator,
                            struct rtfit_error *error)
{
    if (board->cpu.fills_bytes_per_s[READS] == 0 || board->saturation_ppm == 0)
        return FAIL(error,
                    "%s:%zu: the board is not calibrated: it has no '%s'; run 'rtfit calibrate -o "
                    "my-board.yaml' on it, and use that file",
                    board->file, board->line,
                    board->cpu.fills_bytes_per_s[READS] ? "saturation"
                                                        : "cpu: {fills_dram_at: ...}");
    if (accelerator && accelerator->dram.fills_bytes_per_s[READS] == 0)
        return FAIL(error,
                    "%s:%zu: %s is not calibrated: it has no 'fills_dram_at'; enter that, or "
                    "measure it with 'rtfit calibrate --accelerator %s'",
                    board->file, accelerator->line, accelerator->name, accelerator->name);
    return true;
}

bool board_has_fact(const struct board *board, const char *key, const char *value)
{
    for (size_t i = 0; i < board->machine_count; i++) {
        if (strcmp(board->machine[i].key, key) == 0 && strcmp(board->machine[i].value, value) == 0)
            return true;
    }
    return false;
}

bool board_check_recording(const struct board *board, const struct recording *recording,
                           bool *compared, struct rtfit_error *error)
{
    *compared = false;
    for (size_t i = 0; i < board->machine_count; i++) {
        const struct machine_fact *fact = &board->machine[i];
        const char *recorded = recording_text(recording, fact->key);

        if (recorded && !board_has_fact(board, fact->key, recorded))
            return FAIL(error,
                        "%s is from another board or clock setting: its %s is '%s', and %s:%zu "
                        "has '%s'; record and calibrate on one board, set the same way",
                        recording_name(recording), fact->key, recorded, board->file, fact->line,
                        fact->value);
        *compared = *compared || recorded;
    }
    return true;
}
