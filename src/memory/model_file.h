/* Allocator models as files (docs/allocator-models.md). Every model read has passed model_check. */
#ifndef MEMORY_MODEL_FILE_H
#define MEMORY_MODEL_FILE_H

#include <stdio.h>

#include "memory/model.h"

#define MODEL_FORMAT_VERSION 1

/* Takes a shipped model's name, or the path of a model file or of GMAI's info.cfg. */
bool model_load(const char *name_or_path, struct allocator_model *model, struct rtfit_error *error);
/* `text` is a model file's, and `file` is for messages and the default name. */
bool model_parse(const char *text, const char *file, struct allocator_model *model,
                 struct rtfit_error *error);

void model_write(const struct allocator_model *model, FILE *out);
/* Checks the model, and replaces `path` in one step. */
bool model_save(const struct allocator_model *model, const char *path, struct rtfit_error *error);

/* The words of the file for each enum's values, by value and ended by NULL. */
extern const char *const answer_names[];
extern const char *const pool_choice_names[];
extern const char *const fit_names[];
extern const char *const shrinking_names[];
extern const char *const hole_order_names[];
extern const char *const expansion_gauge_names[];

#endif
