/* Finds the job function in the files that a process has mapped. */
#ifndef TARGET_JOBS_FUNCTION_SEARCH_H
#define TARGET_JOBS_FUNCTION_SEARCH_H

#include <sys/types.h>

#include "base/array.h"
#include "target/jobs/function_symbols.h"

/* Start it as {name}, which it borrows. It reads each file once. */
struct function_search {
    const char *name;
    ARRAY_OF(struct searched_file) files;
};

struct address_range {
    uint64_t start;
    uint64_t end;
};

/* In all the code of a process. These fail as find_function_symbols does. */
bool function_search_process(struct function_search *search, pid_t pid,
                             struct function_places *addresses, struct rtfit_error *error);
/* In the one mapping of this process that holds `address`, whose `range` it gives too. */
bool function_search_around(struct function_search *search, uint64_t address,
                            struct address_range *range, struct function_places *addresses,
                            struct rtfit_error *error);

void function_search_release(struct function_search *search);

#endif
