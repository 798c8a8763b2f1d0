/* Tells the guest's calls and returns from its other instructions. */
#ifndef JOB_FUNCTION_INSTRUCTIONS_H
#define JOB_FUNCTION_INSTRUCTIONS_H

#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_CALL,
    INSTRUCTION_RETURN,
};

enum instruction_kind classify_x86_64(const uint8_t *bytes, size_t size);
enum instruction_kind classify_aarch64(const uint8_t *bytes, size_t size);

#endif
