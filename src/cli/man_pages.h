/* The man pages, made from the same tables as --help. */
#ifndef CLI_MAN_PAGES_H
#define CLI_MAN_PAGES_H

#include "base/error.h"

/* Writes rtfit.1, and a page such as rtfit-gpu-list.1 for each command, into a folder. */
bool write_man_pages(const char *folder, struct rtfit_error *error);

#endif
