/* How every rtfit function reports failure: it returns false and fills the caller's error. */
#ifndef RTFIT_ERROR_H
#define RTFIT_ERROR_H

#define RTFIT_API __attribute__((visibility("default")))

struct rtfit_error {
    /* The errno behind the failure, or 0 where the system reported none. */
    int system_error;
    /* What failed, where, and what to do about it. Never ends in a newline. */
    char message[1020];
};

#endif
