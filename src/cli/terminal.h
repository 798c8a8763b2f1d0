/* Shows the log on stderr: warnings always, and progress only where that is a terminal. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

void terminal_open(void);
/* Takes the progress bar away, if one is shown, so that a line can be written. */
void terminal_clear_progress(void);

#endif
