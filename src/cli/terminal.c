#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "report/printable.h"

/* Work that ends sooner shows no bar. */
#define PATIENCE_NS (250 * NS_PER_MS)
#define ERASE_TO_END_OF_LINE "\033[K"

static uint64_t opened_ns;
static bool shows_bar;

void terminal_clear_progress(void)
{
    if (shows_bar) {
        fputs(ERASE_TO_END_OF_LINE, stderr);
        fflush(stderr);
    }
    shows_bar = false;
}

/* The cursor is left at the line's start, so whatever a program prints there is whole. */
static void print_bar(const char *bar)
{
    const char *kind = getenv("TERM");

    if (!*bar || (kind && strcmp(kind, "dumb") == 0) || clock_now_ns() - opened_ns < PATIENCE_NS)
        return;
    print_printable(bar, stderr);
    fputc('\r', stderr);
    fflush(stderr);
    shows_bar = true;
}

static void print_log(enum log_level level, const char *message)
{
    if (level < LOG_NOTE && !isatty(STDERR_FILENO))
        return;
    terminal_clear_progress();
    if (level == LOG_BAR) {
        print_bar(message);
        return;
    }
    fputs(level == LOG_WARNING ? "rtfit: warning: " : "rtfit: ", stderr);
    print_printable(message, stderr);
    fputc('\n', stderr);
}

void terminal_open(void)
{
    /* A message is then one write, and does not interleave with the program's own. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    opened_ns = clock_now_ns();
    log_set_sink(print_log);
}
