/*
 * The hooks export only the driver's functions that rtfit itself needs. For a tool that asks to see
 * every call, the program's links to all the others are pointed at the runtime.
 */
#ifndef GPU_RUNTIME_LINKED_H
#define GPU_RUNTIME_LINKED_H

/* Does that for what has been loaded since the last time. It lets go of the lock meanwhile. */
void linked_calls_follow(void);

#endif
