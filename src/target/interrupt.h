/* Ctrl-C and its kin (SIGINT, SIGTERM, SIGHUP, SIGQUIT), as something to wait for. */
#ifndef TARGET_INTERRUPT_H
#define TARGET_INTERRUPT_H

#include "base/error.h"

bool interrupts_catch(struct rtfit_error *error);
/* In a child, before exec: the dispositions that rtfit itself was started with. */
void interrupts_restore(void);

/* Readable while a signal is untaken. -1 before interrupts_catch, which poll passes over. */
int interrupt_fd(void);
/* The next untaken signal, or 0. A terminal sends its signals to the program as well. */
int interrupt_take(bool *from_terminal);
/* The last signal caught, taken or not, or 0. */
int interrupt_signal(void);

#endif
