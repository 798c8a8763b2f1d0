#ifndef GPU_SASS_PRINT_OPERAND_H
#define GPU_SASS_PRINT_OPERAND_H

#include "gpu/sass/form.h"

/* Appends a known instruction's operands, each after its separator, in the manner of put.h. */
char *put_operands(char *end, const struct rtfit_sass_instruction *instruction);

#endif
