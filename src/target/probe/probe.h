/* Probes a subject in child processes, and labels the model with where it came from. */
#ifndef TARGET_PROBE_PROBE_H
#define TARGET_PROBE_PROBE_H

#include "base/clock.h"
#include "memory/infer/infer.h"

#define PROBE_DEFAULT_CAP_BYTES (UINT64_C(512) << 20)
#define PROBE_DEFAULT_TIMEOUT_NS (20 * NS_PER_S)

struct probe_limits {
    uint64_t cap_bytes;
    /* For the subject's start, and for each call. */
    uint64_t timeout_ns;
};

/* `subject_text` is as the user writes it: "cuda", "plugin:./npu.so". */
bool probe_subject(const char *subject_text, const struct probe_limits *limits,
                   struct inference *inference, struct rtfit_error *error);

#endif
