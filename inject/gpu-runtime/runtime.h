/*
 * The GPU runtime's life in a process. One lock guards all its state and every callback of the
 * tool. A thread that is inside the runtime passes its further driver calls straight on.
 */
#ifndef GPU_RUNTIME_RUNTIME_H
#define GPU_RUNTIME_RUNTIME_H

#include "target/gpu/settings.h"
#include "target/gpu/tool_file.h"

struct runtime {
    char folder[PATH_MAX];
    struct gpu_settings settings;
    /* Its tool has no callbacks where there is none, or it is off. */
    struct tool_file file;
    /* Why the tool is off, or empty. */
    struct rtfit_error off;
};

extern struct runtime runtime;

/* Reads the settings and loads the tool, once. False where rtfit's folder cannot be read. */
bool runtime_load(void);
/* With no tool, launches are timed and nothing is patched. */
bool runtime_is_timing(void);
/* With a gate and no folder, they are not even timed. */
bool runtime_only_gates(void);

/* Takes the lock. False, with nothing taken, where the thread is inside already. */
bool runtime_enter(void);
void runtime_leave(void);
/* For a thread of the runtime's own, which is inside for good. */
void runtime_adopt_thread(void);

/* For a thread that is inside. */
void runtime_lock(void);
void runtime_unlock(void);
/* Sleeps without the lock. */
void runtime_pause(uint64_t ns);
/* Whether another thread waits for the lock. */
bool runtime_is_wanted(void);

#endif
