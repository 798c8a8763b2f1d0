/* Kernels by their names, which is how the filters and the sampling know them. */
#ifndef GPU_RUNTIME_NAMES_H
#define GPU_RUNTIME_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* It lives as long as the process. */
struct kernel_name {
    const char *mangled;
    const char *demangled;
    /* By the filters. */
    bool selected;
    uint64_t launches;
    /* An instrumented launch of it has run for longer than the runtime would wait. */
    bool outlasts_wait;
};

/* For NULL, or with no memory, one that says that it is unknown. */
struct kernel_name *kernel_name_get(const char *mangled);

bool kernel_is_selected(const char *mangled);
/* Whether the sampling takes a kernel's launch of this number. */
bool launch_is_sampled(uint64_t kernel_number);

#endif
