/* Stores six lines across the end of a buffer of 64, and prints the full words in each line. */
#include <stdio.h>

#include "target/load/buffer.h"

#define LINES 64
#define WORDS (LOAD_LINE_BYTES / sizeof(uint64_t))

int main(void)
{
    struct load_buffer buffer;
    struct rtfit_error error;

    for (enum load_pattern pattern = LOAD_WRITE; pattern <= LOAD_NON_TEMPORAL; pattern++) {
        if (!load_buffer_map(&buffer, (uint64_t)LINES * LOAD_LINE_BYTES, &error))
            return 2;
        buffer.position = LINES - 4;
        load_buffer_walk(&buffer, pattern, 6);
        for (size_t line = 0; line < LINES; line++) {
            int full = 0;

            for (size_t word = 0; word < WORDS; word++)
                full += ((const uint64_t *)buffer.lines)[line * WORDS + word] != 0;
            printf("%d", full);
        }
        putchar('\n');
        load_buffer_release(&buffer);
    }
    return 0;
}
