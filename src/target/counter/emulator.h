/*
 * The command that runs a program under qemu-user with the cache model. rtfit builds it for the
 * first program, and the model itself for each later exec, which qemu-user would run natively.
 */
#ifndef TARGET_COUNTER_EMULATOR_H
#define TARGET_COUNTER_EMULATOR_H

#include <limits.h>

#include "base/word_list.h"

#define GUEST_COUNT 2

struct guest {
    /* As QEMU and Debian's cross folders name it. */
    const char *name;
    unsigned elf_machine;
    long execve_number;
    long execveat_number;
};

extern const struct guest guests[GUEST_COUNT];

struct emulator {
    /* For each guest, or "" where it is not installed. */
    char qemu[GUEST_COUNT][PATH_MAX];
    /* The value of QEMU's -plugin. */
    char plugin[2 * PATH_MAX];
};

struct emulator_command {
    struct word_list words;
    struct word_list environment;
};

/* From the arguments of an execve. The first word is the file to execute. Release it either way. */
bool emulator_command(const struct emulator *emulator, const char *path, char *const *words,
                      char *const *environment, struct emulator_command *command,
                      struct rtfit_error *error);
void emulator_command_release(struct emulator_command *command);

#endif
