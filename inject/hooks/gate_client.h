/* The launch gate that the environment names, for the hooks and for the GPU runtime. */
#ifndef HOOKS_GATE_CLIENT_H
#define HOOKS_GATE_CLIENT_H

#include <stdbool.h>

struct gate_file;

/* Whether the process was started behind a gate for "cuda" or "opencl". */
bool gate_is_wanted(const char *api);
/* It stays mapped for good. NULL, with a warning, while it cannot be used. */
struct gate_file *gate_join(void);
/* Counts and says that commands got past it. */
void gate_note_escape(const char *reason);

#endif
