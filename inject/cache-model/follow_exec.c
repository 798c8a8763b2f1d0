#include "follow_exec.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/text.h"
#include "qemu_api.h"

static const struct guest *guest;
static struct cache_model *shared;
static int shared_segment;
static _Atomic uint64_t guest_base;

void follow_exec_set_guest_base(uint64_t base)
{
    guest_base = base;
}

static bool copy_words(uint64_t address, struct word_list *words)
{
    struct rtfit_error ignored;

    for (const uint64_t *word = (const uint64_t *)(address + guest_base); address && *word;
         word++) {
        if (!word_list_add(words, &ignored, "%s", (const char *)(*word + guest_base)))
            return false;
    }
    return true;
}

/* A path that still leads to the file once this process, and its descriptors, are gone. */
static bool resolve(int folder_fd, const char *name, char path[PATH_MAX])
{
    char through_proc[PATH_MAX];

    if (strcmp(name, "/proc/self/exe") == 0)
        name = qemu_plugin_path_to_binary();
    if (*name != '/' && folder_fd != AT_FDCWD) {
        snprintf(through_proc, sizeof(through_proc), "/proc/self/fd/%d%s%s", folder_fd,
                 *name ? "/" : "", name);
        name = through_proc;
    }
    if (text_starts_with(name, "/proc/"))
        return realpath(name, path) != NULL;
    text_copy(path, PATH_MAX, name);
    return true;
}

/* Not as another user, and not once rtfit is gone, since the segment then goes with this exec. */
static bool can_join_model(void)
{
    struct shmid_ds status;

    return shmctl(shared_segment, IPC_STAT, &status) == 0 && kill(status.shm_cpid, 0) == 0;
}

/* Returns only if the program cannot be run under the model. */
static void exec_emulated(int folder_fd, uint64_t name, uint64_t words_at, uint64_t environment_at)
{
    char *const none[] = {NULL};
    struct emulator_command command = {0};
    struct word_list words = {0};
    struct word_list environment = {0};
    struct rtfit_error ignored;
    char path[PATH_MAX];

    if (name && can_join_model() && resolve(folder_fd, (const char *)(name + guest_base), path) &&
        copy_words(words_at, &words) && copy_words(environment_at, &environment) &&
        emulator_command(&shared->emulator, path, words.items ? words.items : none,
                         environment.items, &command, &ignored))
        execve(command.words.items[0], command.words.items,
               command.environment.items ? command.environment.items : none);
    emulator_command_release(&command);
    word_list_release(&words);
    word_list_release(&environment);
}

static bool is_exec(int64_t number)
{
    return number == guest->execve_number || number == guest->execveat_number;
}

/* What we could not run is left to QEMU. It has escaped, unless that call comes back too. */
static void on_syscall(uint64_t plugin, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2,
                       uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8)
{
    (void)plugin, (void)cpu, (void)a5, (void)a6, (void)a7, (void)a8;
    if (!is_exec(number))
        return;
    if (number == guest->execve_number)
        exec_emulated(AT_FDCWD, a1, a2, a3);
    else
        exec_emulated((int)a1, a2, a3, a4);
    shared->escaped++;
}

static void on_return(uint64_t plugin, unsigned cpu, int64_t number, int64_t result)
{
    (void)plugin, (void)cpu, (void)result;
    if (is_exec(number))
        shared->escaped--;
}

bool follow_exec(uint64_t plugin, const char *guest_name, struct cache_model *model, int segment)
{
    for (size_t i = 0; i < GUEST_COUNT; i++) {
        if (strcmp(guests[i].name, guest_name) == 0)
            guest = &guests[i];
    }
    shared = model;
    shared_segment = segment;
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_syscall);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, on_return);
    return guest != NULL;
}
