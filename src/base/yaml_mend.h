/* What people write in a YAML file and YAML does not allow, where it can mean only one thing. */
#ifndef BASE_YAML_MEND_H
#define BASE_YAML_MEND_H

#include "base/yaml.h"

/*
 * A copy of `text`, line for line, without a title above the first key, and with spaces for the
 * tabs and no-break spaces that lay it out. The title's lines are added to `titles`. The caller
 * frees the copy.
 */
bool yaml_mend(const char *text, char **mended, struct yaml_value *titles,
               struct rtfit_error *error);

#endif
