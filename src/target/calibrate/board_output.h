/* The board file that `calibrate` writes: where it starts from, whose it is, and saving it. */
#ifndef TARGET_CALIBRATE_BOARD_OUTPUT_H
#define TARGET_CALIBRATE_BOARD_OUTPUT_H

#include "bandwidth/board.h"

/* Checks that `path` can be written. The board is `base`, or else what is at `path`, or empty. */
bool board_output_begin(const char *path, const char *base, struct board *board,
                        struct rtfit_error *error);
/* What was at `path` is kept as NAME.old, since its comments are not carried over. */
bool board_output_save(const char *path, const struct board *board, struct rtfit_error *error);

/* Replaces the board's machine with what identifies this one and its clocks. */
bool board_take_machine(struct board *board, struct rtfit_error *error);
bool board_check_this_machine(const struct board *board, struct rtfit_error *error);

#endif
