#include "import/forecast_inputs.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"
#include "recording/run_flags.h"

struct forecast_settings forecast_defaults(void)
{
    return (struct forecast_settings){
        .request = {.period_ns = DEFAULT_PERIOD_NS, .margin_ppm = NOT_RECORDED}};
}

bool check_options_apply(const struct recording *recording, const struct import_options *options,
                         struct rtfit_error *error)
{
    struct traffic_source source = recording_traffic_source(recording);

    if (recording_text(recording, "imported_from") || source.evidence == EVIDENCE_NONE)
        return true;
    if ((options->event && strcasecmp(options->event, source.read_event) != 0) ||
        (options->write_event && strcasecmp(options->write_event, source.write_event) != 0) ||
        (options->event_bytes && options->event_bytes != source.event_bytes))
        return FAIL(error,
                    "%s was recorded with %s, which --event, --write-event and --event-size "
                    "cannot change; leave them out, or record again",
                    recording_name(recording), source.read_event);
    return true;
}

void warn_if_repeated(char *const *paths, size_t index)
{
    struct stat file;
    struct stat earlier;

    for (size_t i = 0; i < index && stat(paths[index], &file) == 0; i++) {
        if (stat(paths[i], &earlier) != 0 || earlier.st_dev != file.st_dev ||
            earlier.st_ino != file.st_ino)
            continue;
        log_warning("%s is given twice, which narrows the runs' spread with no new evidence",
                    paths[index]);
        return;
    }
}

static void warn_of_recording(const struct recording *recording, const struct recording *first)
{
    const char *command = recording_text(recording, "command");
    const char *first_command = recording_text(first, "command");
    const char *caveat = recording_text(recording, "caveat");
    const char *accelerator_caveat = recording_text(recording, PROPERTY_ACCELERATOR_CAVEAT);
    const char *cpus = recording_text(recording, "cpus");
    const char *name = recording_name(recording);

    recording_warn_of_flags(recording);
    if (caveat)
        log_warning("%s: of its event: %s", name, caveat);
    if (accelerator_caveat)
        log_warning("%s: of its accelerator: %s", name, accelerator_caveat);
    if (recording_number(recording, "kernel_counted") == 0 &&
        !recording_traffic_source(recording).emulated)
        log_warning("%s: kernel mode was not counted, so its counts are low", name);
    if (cpus && strpbrk(cpus, ",-"))
        log_note("%s: CPUs %s are predicted as if they shared one budget, which errs upwards", name,
                 cpus);
    if (command && first_command && strcmp(command, first_command) != 0)
        log_note("%s is of another command line than %s; they are taken as runs of one program",
                 name, recording_name(first));
}

bool add_forecast_input(const struct import_options *options, struct recording *recording,
                        const struct recording *first, struct workload *workload,
                        struct rtfit_error *error)
{
    if (!check_options_apply(recording, options, error) ||
        !workload_add(workload, recording, error))
        return false;
    warn_of_recording(recording, first);
    return true;
}

bool load_forecast_inputs(struct forecast_settings *settings, char *const *paths, size_t path_count,
                          struct workload *workload, struct recording **first,
                          struct rtfit_error *error)
{
    struct recording *kept = NULL;
    bool ok = path_count > 0 || FAIL(error, "give a recording; 'rtfit record' makes one");

    workload->whole_runs = settings->whole_runs;
    ok = ok && (!settings->board_path ||
                board_load(settings->board_path, &settings->request.board, error));
    for (size_t i = 0; ok && i < path_count; i++) {
        struct recording *recording = NULL;

        warn_if_repeated(paths, i);
        ok = import_open(paths[i], &settings->import, &recording, error);
        kept = kept ? kept : recording;
        ok = ok && add_forecast_input(&settings->import, recording, kept, workload, error);
        if (recording != kept)
            recording_close(recording);
    }
    if (first)
        *first = kept;
    else
        recording_close(kept);
    return ok;
}
