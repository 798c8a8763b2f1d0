/* What the GPU runtime is to do in a program, and the file that tells it. */
#ifndef TARGET_GPU_SETTINGS_H
#define TARGET_GPU_SETTINGS_H

#include <limits.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/word_list.h"

#define DEFAULT_CHANNEL_BYTES (UINT64_C(8) << 20)
/* Some seconds of a warp's reads across the bus, after which its record is counted as lost. */
#define DEFAULT_PATIENCE (UINT64_C(1) << 22)
#define DEFAULT_WAIT_NS (30 * NS_PER_S)

struct gpu_choices {
    /* Absolute paths, or empty. With no tool, launches are timed. */
    char tool[PATH_MAX];
    char output[PATH_MAX];
    char cache[PATH_MAX];
    bool json;
    /* Of each kernel's launches: pass over `skip`, then take one in `every`, `limit` in all. */
    uint64_t skip;
    uint64_t every;
    uint64_t limit;
    uint64_t channel_bytes;
    uint64_t patience;
    /* How long an instrumented launch that has not ended holds up the next. */
    uint64_t wait_ns;
};

struct gpu_settings {
    struct gpu_choices choices;
    /* NAME=VALUE for the tool. */
    struct word_list options;
    /* Patterns for the kernels to instrument, or none for all, and for those to leave out. */
    struct word_list kernels;
    struct word_list excluded;
};

/* Every launch, with no tool and no cache. */
struct gpu_settings gpu_settings_default(void);
/* Sets the cache to its usual place in the user's home, where there is one. */
void gpu_settings_use_home_cache(struct gpu_settings *settings);

bool gpu_settings_write(const struct gpu_settings *settings, const char *folder,
                        struct rtfit_error *error);
bool gpu_settings_read(const char *folder, struct gpu_settings *settings,
                       struct rtfit_error *error);
void gpu_settings_release(struct gpu_settings *settings);

#endif
