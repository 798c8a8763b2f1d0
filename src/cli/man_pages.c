#include "cli/man_pages.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"

struct page_name {
    char text[48];
};

static struct page_name page_name(const struct command *command)
{
    struct page_name name = {"rtfit"};

    if (command)
        snprintf(name.text, sizeof(name.text), "rtfit-%s", command->name);
    for (char *space = strchr(name.text, ' '); space; space = strchr(space, ' '))
        *space = '-';
    return name;
}

/* Writes `before` as roff, and then the text and a newline so that none of it is a request. */
static void put_line(const char *before, const char *text, FILE *out)
{
    fprintf(out, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else if (*text == '\'')
            fputs("\\(aq", out);
        else if (*text == '~')
            fputs("\\(ti", out);
        else if (*text == '\n')
            fputs("\n.br\n\\&", out);
        else
            fputc(*text, out);
    }
    fputc('\n', out);
}

static void put_heading(const struct command *command, const char *summary, FILE *out)
{
    struct page_name name = page_name(command);

    fprintf(out, ".TH %s 1 \"\" \"rtfit " RTFIT_VERSION "\" \"rtfit manual\"\n.nh\n.ad l\n",
            name.text);
    fprintf(out, ".SH NAME\n%s ", name.text);
    put_line("\\- ", summary, out);
}

static void put_statuses(bool returns_program_status, FILE *out)
{
    fputs(".SH EXIT STATUS\n", out);
    if (returns_program_status)
        fputs("That of the program; 125 if rtfit failed, 126 if the program cannot be run, and "
              "127 if it was not found.\n",
              out);
    else
        fputs("0 when all holds, 1 when a requirement is violated, and 2 for an error.\n", out);
}

static void put_option(const struct command_option *option, FILE *out)
{
    fputs(".TP\n\\fB", out);
    if (option->letter)
        fprintf(out, "\\-%c, ", option->letter);
    put_line("", option_form(option).text, out);
    put_line("\\fR", option->help, out);
}

static void put_command_page(const struct command *command, FILE *out)
{
    put_heading(command, command->summary, out);
    fprintf(out, ".SH SYNOPSIS\n.B rtfit %s\n", command->name);
    put_line("", command->usage, out);
    put_line(".SH DESCRIPTION\n", command->details ? command->details : command->summary, out);
    fputs(".SH OPTIONS\n", out);
    for (const struct command_option *option = command->options; option->name; option++)
        put_option(option, out);
    put_line(".SH EXAMPLE\n.EX\n", command->example, out);
    fputs(".EE\n", out);
    put_statuses(command->returns_program_status, out);
    fputs(".SH SEE ALSO\n.BR rtfit (1)\n", out);
    if (command->manual)
        fprintf(out, ".PP\n.I share/doc/rtfit/docs/%s\nunder the prefix that rtfit is in.\n",
                command->manual);
}

static void put_index_page(FILE *out)
{
    put_heading(NULL, RTFIT_SUMMARY, out);
    fputs(".SH SYNOPSIS\n.B rtfit\nCOMMAND [OPTION]...\n.SH DESCRIPTION\n"
          "rtfit is for real-time software on chips whose CPUs and accelerators share one DRAM.\n"
          "It records a program, says how much memory it takes and how long it runs under a\n"
          "bandwidth budget, plans budgets for a whole system, and enforces them.\n.PP\n"
          "Quantities carry units: 512MiB, 200MiB/s, 40ms.\n"
          "Results go to stdout, and progress and warnings to stderr.\n.SH COMMANDS\n",
          out);
    for (const struct command *const *command = commands; *command; command++) {
        fprintf(out, ".TP\n.BR %s (1)\n", page_name(*command).text);
        put_line("", (*command)->summary, out);
    }
    put_statuses(false, out);
}

/* NULL stands for rtfit itself. */
static bool write_page(const char *folder, const struct command *command, struct rtfit_error *error)
{
    char path[PATH_MAX];

    if (snprintf(path, sizeof(path), "%s/%s.1", folder, page_name(command).text) >= PATH_MAX)
        return FAIL(error, "the folder's name is too long");
    FILE *out = fopen(path, "we");

    if (!out)
        return FAIL_ERRNO(error, "cannot create %s", path);
    if (command)
        put_command_page(command, out);
    else
        put_index_page(out);
    bool failed = ferror(out);

    return (fclose(out) == 0 && !failed) || FAIL_ERRNO(error, "cannot write %s", path);
}

bool write_man_pages(const char *folder, struct rtfit_error *error)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return FAIL_ERRNO(error, "cannot create %s", folder);
    for (const struct command *const *command = commands; *command; command++) {
        if (!write_page(folder, *command, error))
            return false;
    }
    return write_page(folder, NULL, error);
}
