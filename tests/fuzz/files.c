/* The readers of whole files. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "import/import.h"
#include "memory/model_file.h"
#include "plan/plan_file.h"
#include "plan/system.h"
#include "report/dossier/measurements.h"
#include "target/apply/journal.h"
#include "target/ddr/source.h"

void fuzz_import(struct fuzz_input *input)
{
    const struct import_options options = {.clock_hz = 1000000000, .event_bytes = 64};
    struct recording *recording;
    struct rtfit_error error;

    if (!import_open(fuzz_save(input, "input"), &options, &recording, &error))
        return;
    fuzz_analyse(recording);
    recording_close(recording);
}

void fuzz_model(struct fuzz_input *input)
{
    struct allocator_model model;
    struct rtfit_error error;
    char *text = NULL;
    size_t size;

    if (!model_load(fuzz_save(input, "input"), &model, &error))
        return;
    FILE *out = open_memstream(&text, &size);

    fuzz_require(out != NULL, "there is memory");
    model_write(&model, out);
    fclose(out);
    fuzz_require(model_parse(text, "written", &model, &error), error.message);
    free(text);
}

void fuzz_board(struct fuzz_input *input)
{
    static struct board board;
    struct rtfit_error error;

    if (!board_load(fuzz_save(input, "input"), &board, &error))
        return;
    FILE *out = fopen("written", "we");

    fuzz_require(out != NULL, "the scratch folder can be written");
    board_write(&board, out);
    fclose(out);
    fuzz_require(board_load("written", &board, &error), error.message);
}

void fuzz_system(struct fuzz_input *input)
{
    static struct system system;
    struct rtfit_error error;

    system_read(fuzz_save(input, "input"), &system, &error);
    system_release(&system);
    system = (struct system){0};
}

void fuzz_plan(struct fuzz_input *input)
{
    struct rtfit_error error;
    struct plan plan;

    plan_load(fuzz_save(input, "input"), &plan, &error);
    plan_release(&plan);
}

void fuzz_journal(struct fuzz_input *input)
{
    struct rtfit_error error;
    struct journal journal;

    fuzz_save(input, "journal.json");
    journal_load(".", &journal, &error);
    change_release(&journal.change);
}

void fuzz_ddr_map(struct fuzz_input *input)
{
    struct ddr_source source = {0};
    struct rtfit_error error;

    if (ddr_map_load(fuzz_save(input, "input"), "cpu", &source, &error))
        fuzz_require(source.order.controller_count <= RING_MAX_CONTROLLERS, "the controllers fit");
}

void fuzz_measurements(struct fuzz_input *input)
{
    struct measurements measurements;
    struct rtfit_error error;

    measurements_read("input", input->text, &measurements, &error);
    measurements_release(&measurements);
}
