/* The steps of dossier_make, for the files of this folder alone. */
#ifndef REPORT_DOSSIER_ASSEMBLY_H
#define REPORT_DOSSIER_ASSEMBLY_H

#include "report/dossier/dossier.h"

#define SYSTEM_SUBJECT "system"

/* It lives as long as the dossier. */
const char *dossier_text(struct dossier *dossier, const char *format, ...) PRINTF_LIKE(2);
/* A remark is kept once for each subject. */
void dossier_remark(struct dossier *dossier, enum remark_kind kind, const char *subject,
                    const char *format, ...) PRINTF_LIKE(4);
/* A figure above its limit is violated and a missing one never holds, whatever `standing` says. */
void dossier_require(struct dossier *dossier, struct requirement requirement);
struct studied_program *dossier_add_program(struct dossier *dossier, const char *name,
                                            struct rtfit_error *error);

/* Opens every file, and gives each recording to its program. */
bool dossier_open_files(struct dossier *dossier, const struct dossier_request *request,
                        struct rtfit_error *error);

/*
 * A program's traffic and its memory are each prepared, computed and judged. Computing touches
 * nothing but its own part of the program, so the two are computed side by side.
 */
bool prepare_traffic(struct dossier *dossier, const struct dossier_request *request,
                     struct studied_program *program, struct rtfit_error *error);
bool prepare_memory(struct dossier *dossier, const struct dossier_request *request,
                    struct studied_program *program, struct rtfit_error *error);
bool compute_traffic(struct studied_program *program, struct rtfit_error *error);
bool compute_memory(struct studied_program *program, struct rtfit_error *error);
void judge_traffic(struct dossier *dossier, const struct studied_program *program);
void judge_memory(struct dossier *dossier, const struct studied_program *program);
bool study_kernels(struct dossier *dossier, struct studied_program *program,
                   struct rtfit_error *error);

/* The plan's own terms, for one of its tasks. */
void task_forecast_request(const struct plan *plan, const struct plan_task *task,
                           struct forecast_request *request);
void task_footprint_request(const struct plan_task *task, struct footprint_request *request);
/* After its tasks are studied. */
void judge_plan(struct dossier *dossier);
/* After every program is studied. */
bool judge_measurements(struct dossier *dossier, struct rtfit_error *error);

#endif
