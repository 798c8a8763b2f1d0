/* How to get from a frame to its caller's, read from an object's .eh_frame. */
#ifndef HOOKS_FRAME_RULE_H
#define HOOKS_FRAME_RULE_H

#include <stdint.h>

enum frame_base {
    /* The outermost frame, or one that takes more than this simple form to unwind. */
    FRAME_BASE_NONE,
    FRAME_BASE_SP,
    FRAME_BASE_FP,
};

/* The CFA, the caller's stack pointer, is `cfa_bytes` above the base register. */
union frame_rule {
    struct {
        unsigned base : 2;
        unsigned cfa_bytes : 30;
        /* How far below the CFA each is saved. 0 for a frame pointer that is unchanged. */
        uint16_t return_words;
        uint16_t fp_words;
    };
    uint64_t bits;
};

/* `index` is the .eh_frame_hdr of the object that holds `pc`, or NULL. */
union frame_rule frame_rule_find(const uint8_t *index, uintptr_t pc);

#endif
