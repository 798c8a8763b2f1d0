/* The names of GPU architectures. */
#ifndef GPU_BINARY_ARCH_H
#define GPU_BINARY_ARCH_H

#include <stdio.h>

struct arch_name {
    char text[16];
};

/* `suffix` is "a" for code that runs on one chip only, "f" for one family, else "". */
static inline struct arch_name arch_name(unsigned sm, const char *suffix)
{
    struct arch_name name;

    snprintf(name.text, sizeof(name.text), "sm_%u%.1s", sm, suffix);
    return name;
}

#endif
