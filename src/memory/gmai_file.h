/* The info.cfg that GMAI writes, as an allocator model. */
#ifndef MEMORY_GMAI_FILE_H
#define MEMORY_GMAI_FILE_H

#include "memory/model.h"

/* Both take normalised text (base/text.h). */
bool gmai_file_recognises(const char *text);
/* Cuts `text` up. A property that the file lacks is unknown. */
bool gmai_file_parse(char *text, const char *file, struct allocator_model *model,
                     struct rtfit_error *error);

#endif
