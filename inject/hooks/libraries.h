/* Notices the GPU libraries in the process, so that one that bypassed the hooks is not missed. */
#ifndef HOOKS_LIBRARIES_H
#define HOOKS_LIBRARIES_H

#include <stdbool.h>

/* Reports those that are loaded now. */
void libraries_report(void);

/* A library that is opened with RTLD_DEEPBIND does not see preloaded functions. */
void libraries_note_deep_binding(void);
bool libraries_bind_deeply(void);

#endif
