/* rtfit's side of one run of a program with the GPU runtime in it (protocol.h). */
#ifndef TARGET_GPU_SESSION_H
#define TARGET_GPU_SESSION_H

#include <jansson.h>

#include "target/gpu/protocol.h"
#include "target/gpu/settings.h"

/* Zero is one that was never opened, which may be closed. */
struct gpu_session {
    char folder[PATH_MAX / 2];
    /* What to add to the program's environment. */
    struct word_list environment;
};

typedef bool gpu_entry_visitor(const struct gpu_entry *entry, void *context,
                               struct rtfit_error *error);
typedef bool gpu_result_visitor(uint64_t process, json_t *result, void *context,
                                struct rtfit_error *error);

/* `hooks` are the variables that preload the hooks, or NULL for it to choose those itself. */
bool gpu_session_open(struct gpu_session *session, const struct gpu_settings *settings,
                      char *const *hooks, struct rtfit_error *error);

/* Once the program has ended. The results are those of a tool that wrote JSON, to no file. */
bool gpu_session_each_entry(const struct gpu_session *session, gpu_entry_visitor *visit,
                            void *context, struct rtfit_error *error);
bool gpu_session_each_result(const struct gpu_session *session, gpu_result_visitor *visit,
                             void *context, struct rtfit_error *error);

/* Removes its folder. */
void gpu_session_close(struct gpu_session *session);

#endif
