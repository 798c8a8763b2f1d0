#include "inject/hooks/gate_client.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "target/gate/shared.h"

/* Copies, since the program may change its environment. */
static char path[PATH_MAX];
static char wanted_api[16];
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void read_environment(void)
{
    const char *named = getenv(GATE_VARIABLE);
    const char *api = getenv(GATE_API_VARIABLE);

    if (!named || !api)
        return;
    snprintf(path, sizeof(path), "%s", named);
    snprintf(wanted_api, sizeof(wanted_api), "%s", api);
}

__attribute__((constructor)) static void read_environment_once(void)
{
    pthread_once(&once, read_environment);
}

bool gate_is_wanted(const char *api)
{
    read_environment_once();
    return strcmp(wanted_api, api) == 0;
}

static struct gate_file *open_gate(void)
{
    static _Atomic bool said;
    int saved_errno = errno;
    int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    struct gate_file *gate = file < 0 ? NULL : gate_map(file, true);

    if (gate && gate->removed) {
        gate_unmap(gate);
        gate = NULL;
        errno = ENOENT;
    }
    if (!atomic_exchange(&said, !gate) && !gate)
        fprintf(stderr, "rtfit: warning: commands are not gated: cannot use %s: %s\n", path,
                errno == EBADMSG ? "it is not a gate" : strerror(errno));
    if (file >= 0)
        close(file);
    errno = saved_errno;
    return gate;
}

/* A gate that was removed may have been made again. Other threads may still use the old one. */
struct gate_file *gate_join(void)
{
    static struct gate_file *_Atomic joined;
    static _Atomic pid_t counted;
    struct gate_file *gate = joined;

    if (!gate || gate->removed) {
        struct gate_file *opened = open_gate();

        if (!opened)
            return NULL;
        if (atomic_compare_exchange_strong(&joined, &gate, opened)) {
            counted = gate ? 0 : counted;
            gate = opened;
        } else {
            gate_unmap(opened);
        }
    }
    pid_t process = getpid();

    if (atomic_exchange(&counted, process) != process)
        gate->counts[GATE_PROCESSES]++;
    return gate;
}

void gate_note_escape(const char *reason)
{
    struct gate_file *gate = gate_join();

    if (!gate)
        return;
    gate->counts[GATE_ESCAPED]++;
    fprintf(stderr, "rtfit: warning: commands can get past the gate: %s\n", reason);
}
