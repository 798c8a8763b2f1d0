/* rtfit report: one result for a reviewer or a CI job, in every form that was asked for. */
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/file_draft.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/memory_options.h"
#include "cli/traffic_options.h"
#include "plan/plan_file.h"
#include "report/dossier/forms.h"

enum form {
    PAGE,
    TRACE,
    JUNIT,
    CSV,
    FORMS
};

static const struct {
    const char *option;
    const char *ending;
    dossier_form *print;
} forms[FORMS] = {
    [PAGE] = {"-o", ".html", dossier_print_page},
    [TRACE] = {"--trace", ".json", dossier_print_trace},
    [JUNIT] = {"--junit", ".xml", dossier_print_junit},
    [CSV] = {"--csv", ".csv", dossier_print_csv},
};

struct settings {
    struct forecast_settings forecast;
    struct footprint_request footprint;
    struct option_list allocators;
    const char *outputs[FORMS];
    bool json;
};

#define AT(member) offsetof(struct settings, member)

static const struct command_option options[] = {
    {"output", 'o', "FILE", option_text, AT(outputs[PAGE]), "write the HTML page"},
    {"trace", 0, "FILE", option_text, AT(outputs[TRACE]), "write a trace for Perfetto"},
    {"junit", 0, "FILE", option_text, AT(outputs[JUNIT]), "write the requirements as JUnit XML"},
    {"csv", 0, "FILE", option_text, AT(outputs[CSV]), "write every figure as CSV"},
    PREDICT_OPTIONS(struct settings),
    FOOTPRINT_OPTIONS(struct settings),
    {"json", 0, NULL, option_flag, AT(json), "print one JSON object"},
    {0},
};

static bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;

    if (stat(path, &a) != 0 || stat(other, &b) != 0)
        return strcmp(path, other) == 0;
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A slip such as `-o *.rtfit` must not cost the evidence. */
static bool check_output(const struct settings *settings, enum form form,
                         const struct operands *files, struct rtfit_error *error)
{
    const char *path = settings->outputs[form];
    const char *ending = strrchr(path, '.');
    bool is_input = recording_recognise(path) || plan_recognise(path);

    for (size_t i = 0; i < files->count; i++)
        is_input |= is_same_file(path, files->items[i]);
    if (is_input)
        return FAIL(error, "%s %s would replace an input; name another file", forms[form].option,
                    path);
    for (enum form other = PAGE; other < FORMS; other++) {
        if (other == form)
            continue;
        if (settings->outputs[other] && is_same_file(path, settings->outputs[other]))
            return FAIL(error, "%s and %s both name %s", forms[form].option, forms[other].option,
                        path);
        if (form == PAGE && ending && strcasecmp(ending, forms[other].ending) == 0)
            return FAIL(error, "-o writes HTML; for %s, give %s", path, forms[other].option);
    }
    return true;
}

static bool save(const struct dossier *dossier, enum form form, const char *path,
                 struct rtfit_error *error)
{
    struct file_draft draft;

    if (!file_draft_begin(&draft, error) ||
        !file_draft_end(&draft, forms[form].print(dossier, draft.out, error) ? path : NULL, error))
        return false;
    log_note("wrote %s", path);
    return true;
}

static int report(const struct command *command, int argc, char **argv)
{
    struct settings settings = {forecast_defaults(), footprint_defaults()};
    struct dossier dossier = {0};
    struct operands files = {0};
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &files, &error);
    struct dossier_request request = {files.items, files.count, settings.forecast,
                                      settings.footprint};

    request.footprint.model_names = settings.allocators.items;
    request.footprint.model_count = settings.allocators.count;
    for (enum form form = PAGE; ok && form < FORMS; form++)
        ok = !settings.outputs[form] || check_output(&settings, form, &files, &error);
    ok = ok && dossier_make(&request, &dossier, &error);
    for (enum form form = PAGE; ok && form < FORMS; form++)
        ok = !settings.outputs[form] || save(&dossier, form, settings.outputs[form], &error);
    ok = ok && (settings.json ? dossier_print_json : dossier_print_text)(&dossier, stdout, &error);
    int status = dossier.standing > STANDING_HOLDS ? STATUS_VIOLATED : STATUS_HOLDS;

    dossier_release(&dossier);
    return ok ? status : command_failed(command, &error);
}

const struct command report_command = {
    .name = "report",
    .summary = "Write the verdict and its evidence as one page, or for CI",
    .usage = "FILE... -o OUT.html [OPTION]...",
    .example = "rtfit report app.rtfit --deadline 80ms --limit 1.5GiB -o app.html",
    .details =
        "A FILE is a recording, another tool's file, a plan, or what 'rtfit verify -o' saved. "
        "The requirements are the plan's, or else those of the options, which mean what they "
        "do for predict and footprint. The page needs no network. The status is 1 when a "
        "requirement is violated, or is not shown to hold.",
    .manual = "report.md",
    .options = options,
    .run = report,
};
