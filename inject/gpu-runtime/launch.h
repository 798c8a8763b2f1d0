/* One launch of a kernel, from the tool's choice to its results. */
#ifndef GPU_RUNTIME_LAUNCH_H
#define GPU_RUNTIME_LAUNCH_H

#include "inject/gpu-runtime/handles.h"
#include "inject/gpu-runtime/instances.h"
#include "target/gpu/protocol.h"

struct launch {
    /* The caller fills in what the program asked for. */
    struct rtfit_launch seen;
    struct handle handle;
    struct context *context;
    struct code *code;
    /* What is to become of it, and for GPU_ENTRY_UNPATCHED why. */
    enum gpu_entry_kind fate;
    struct rtfit_error reason;

    /* While it is ready to run patched. */
    struct instance *instance;
    CUfunction patched;
    struct rtfit_launch_code *parts;
    const struct rtfit_launch_code **part_list;
};

/* The number of the program's next launch call. */
uint64_t launch_number_call(void);

/* Numbers it and asks the tool. Its fate is GPU_ENTRY_INSTRUMENTED if it should be patched. */
void launch_begin(struct launch *launch);
/* Loads its patched code, or refuses it. */
bool launch_prepare(struct launch *launch, enum variant variant);
/* Gives up patching one that should have been, and returns false. */
bool launch_refuse(struct launch *launch, const char *reason);
/* Takes what the program's call is to return. */
void launch_note_result(struct launch *launch, const struct call *call, CUresult result);
/* Tells the tool and the journal. */
void launch_end(struct launch *launch);

#endif
