#include "instructions.h"

#include <stdbool.h>
#include <string.h>

static bool is_x86_prefix(uint8_t byte)
{
    static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3};

    return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

enum instruction_kind classify_x86_64(const uint8_t *bytes, size_t size)
{
    for (; size > 1 && is_x86_prefix(*bytes); size--)
        bytes++;
    if (bytes[0] == 0xe8 || (bytes[0] == 0xff && size > 1 && (bytes[1] >> 3 & 7) == 2))
        return INSTRUCTION_CALL;
    return bytes[0] == 0xc3 || bytes[0] == 0xc2 ? INSTRUCTION_RETURN : INSTRUCTION_OTHER;
}

enum instruction_kind classify_aarch64(const uint8_t *bytes, size_t size)
{
    uint32_t word = 0;

    memcpy(&word, bytes, size < sizeof(word) ? size : sizeof(word));
    /* BL; then BLR and RET, each with its forms that authenticate the pointer. */
    if ((word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000)
        return INSTRUCTION_CALL;
    return (word & 0xfffff000) == 0xd65f0000 ? INSTRUCTION_RETURN : INSTRUCTION_OTHER;
}
