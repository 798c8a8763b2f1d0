/*
 * The few things that `apply` does to a machine, each as a list of words, so that it can be printed
 * and kept in the journal. No word ever passes through a shell. The verbs are stored.
 *
 *   write PATH TEXT                     one write of TEXT and a line end, to a file that exists
 *   register DEVICE ADDRESS MASK VALUE  sets those bits of a 32-bit register
 *   run PROGRAM WORD...
 *   mkdir PATH, rmdir PATH
 *   stop-regulator PATH, remove-gate PATH
 */
#ifndef TARGET_APPLY_ACTION_H
#define TARGET_APPLY_ACTION_H

#include "base/word_list.h"

/* Fails where the words are not one of the above. */
bool action_check(const struct word_list *action, struct rtfit_error *error);

/* `untouched` says that a failure is known to have changed nothing. */
bool action_perform(const struct word_list *action, bool *untouched, struct rtfit_error *error);

#endif
