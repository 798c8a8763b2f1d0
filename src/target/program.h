/* One run of a program, with everything that it starts. The run ends when the last of them has. */
#ifndef TARGET_PROGRAM_H
#define TARGET_PROGRAM_H

#include "target/keeper.h"

#define NO_DEADLINE UINT64_MAX

/* Zero is a program that was never prepared, which may be closed. */
struct program {
    /* What the user called it. Borrowed. */
    const char *name;
    pid_t keeper;
    /* Its pid is valid once prepared, and the rest once finished. */
    struct keeper_report *report;
    uint64_t start_ns;
    /* The first process has exited, so its pid is no longer ours to signal. */
    bool first_exited;
    bool finished;
    int news_fd;
    int gate_fd;
    /* Where a file on standard input stood, for the next run. */
    off_t input_offset;
};

/* Creates the process and holds it just before exec, so that counters can be attached. */
bool program_prepare(const struct launch *launch, struct program *program,
                     struct rtfit_error *error);
/* Lets it go, and sets `start_ns`. */
bool program_release(struct program *program, struct rtfit_error *error);

/* Returns at the deadline, on news from the keeper, or on an interrupt that is still untaken. */
bool program_wait(struct program *program, uint64_t deadline_ns, struct rtfit_error *error);

/* Releases it, and waits until it has finished or an interrupt comes. */
bool program_run_to_end(struct program *program, struct rtfit_error *error);
/* The same, but an interrupt is the program's to act on. */
bool program_run_forwarding(struct program *program, struct rtfit_error *error);

/* To the first process, or once that has exited to those that it left. */
void program_signal(struct program *program, int signal);

/* Of a finished program: fails, with the errno, where exec did. */
bool program_check_started(const struct program *program, struct rtfit_error *error);
/* Fails, saying how the program ended, unless it exited with 0. */
bool check_exit_status(const char *name, int wait_status, struct rtfit_error *error);

/* Ends whatever is still running: by SIGTERM, and after a second by SIGKILL. */
void program_close(struct program *program);

#endif
