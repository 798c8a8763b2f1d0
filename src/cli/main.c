/* Finds the command that the first words name, and runs it. */
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/commands.h"
#include "report/printable.h"

static const struct command *const commands[] = {
    &doctor_command,       &record_command,
    &predict_command,      &run_command,
    &verify_command,       &footprint_command,
    &probe_command,        &gpu_list_command,
    &gpu_disasm_command,   &gpu_run_command,
    &gpu_check_command,    &gpu_patch_command,
    &gpu_selftest_command, NULL,
};

static void print_log(enum log_level level, const char *message)
{
    if (level == LOG_PROGRESS && !isatty(STDERR_FILENO))
        return;
    fputs(level == LOG_WARNING ? "rtfit: warning: " : "rtfit: ", stderr);
    print_printable(message, stderr);
    fputc('\n', stderr);
}

static void print_commands(FILE *out)
{
    fputs("Usage: rtfit COMMAND [OPTION]...\n\n"
          "Memory use, memory bandwidth and deadlines of unmodified programs.\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-12s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'rtfit COMMAND --help' gives its options and an example.\n", out);
}

/* How many of the words, which end with NULL, spell `name`: 0 where they do not. */
static int words_of(const char *name, char **words)
{
    size_t first_length = strcspn(name, " ");

    if (strncmp(name, words[0], first_length) != 0 || words[0][first_length] != '\0')
        return 0;
    if (name[first_length] == '\0')
        return 1;
    return words[1] && strcmp(name + first_length + 1, words[1]) == 0 ? 2 : 0;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return STATUS_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("rtfit " RTFIT_VERSION);
        return STATUS_HOLDS;
    }
    for (const struct command *const *command = commands; *command; command++) {
        int words = words_of((*command)->name, &argv[1]);

        if (words > 0)
            return (*command)->run(*command, argc - words, argv + words);
    }
    if (asks_for_help(argv[1]) || (argc == 3 && asks_for_help(argv[2]))) {
        print_commands(stdout);
        return STATUS_HOLDS;
    }
    fprintf(stderr, "rtfit: '%s' is not a command; 'rtfit --help' lists them\n", argv[1]);
    return STATUS_ERROR;
}

int main(int argc, char **argv)
{
    /* A message is then one write, and does not interleave with the program's own. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    log_set_sink(print_log);
    int status = dispatch(argc, argv);

    /* A verdict whose figures were lost on the way must not pass. */
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("rtfit: cannot write the results");
        return STATUS_ERROR;
    }
    return status;
}
