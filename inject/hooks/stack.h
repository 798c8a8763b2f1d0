/* Call sites. Each distinct stack is sent once, and events carry only its hash. */
#ifndef HOOKS_STACK_H
#define HOOKS_STACK_H

#include <stdint.h>

/* The hash of the caller's stack, less the hooks' frames, or 0 where stacks are not wanted. */
uint64_t stack_identify(void);

#endif
