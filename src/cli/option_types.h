/* Parsers for the kinds of option that several commands have, by the type of field they fill. */
#ifndef CLI_OPTION_TYPES_H
#define CLI_OPTION_TYPES_H

#include <sys/types.h>

#include "cli/command.h"

#define OPTION_LIST_CAPACITY 64

/* An option that may be given several times. */
struct option_list {
    const char *items[OPTION_LIST_CAPACITY];
    size_t count;
};

struct option_pids {
    pid_t items[OPTION_LIST_CAPACITY];
    size_t count;
};

option_parser option_flag;           /* bool */
option_parser option_text;           /* const char * */
option_parser option_texts;          /* struct option_list */
option_parser option_pids;           /* struct option_pids */
option_parser option_count;          /* uint64_t */
option_parser option_positive_count; /* uint64_t, not 0 */
option_parser option_bytes;          /* uint64_t, not 0 */
option_parser option_bytes_or_zero;  /* uint64_t */
option_parser option_duration;       /* uint64_t nanoseconds, not 0 */
option_parser option_bandwidth;      /* uint64_t bytes a second, not 0 */
option_parser option_frequency;      /* uint64_t hertz, not 0 */
option_parser option_percent;        /* uint64_t parts per million */

#endif
