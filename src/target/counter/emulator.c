#include "target/counter/emulator.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

/* The kernel's limits for #! lines. */
#define HEADER_BYTES 256
#define MAX_INTERPRETERS 4

#ifdef __aarch64__
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_X86_64
#endif

const struct guest guests[GUEST_COUNT] = {
    {"x86_64", EM_X86_64, 59, 322},
    {"aarch64", EM_AARCH64, 221, 281},
};

union header {
    Elf64_Ehdr elf;
    char text[HEADER_BYTES + 1];
};

static bool read_header(const char *path, union header *header, struct rtfit_error *error)
{
    int fd = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;

    memset(header, 0, sizeof(*header));
    bool ok = (fd >= 0 && read(fd, header->text, HEADER_BYTES) >= 0) ||
              FAIL_ERRNO(error, "cannot start %s", path);

    if (fd >= 0)
        close(fd);
    return ok;
}

static bool add_variable(const struct guest *guest, const char *variable,
                         struct emulator_command *command, struct rtfit_error *error)
{
    /* QEMU's -E cannot carry a comma, and the rest mean nothing to QEMU's own dynamic linker. */
    if (!text_starts_with(variable, "LD_") || strchr(variable, ','))
        return word_list_add(&command->environment, error, "%s", variable);
    /* rtfit's hooks are built for the host. The tracer reports the processes that lack them. */
    if (guest->elf_machine != HOST_MACHINE && text_starts_with(variable, "LD_PRELOAD=") &&
        strstr(variable, "/lib/rtfit/"))
        return true;
    return word_list_add(&command->words, error, "-E") &&
           word_list_add(&command->words, error, "%s", variable);
}

/* A foreign program's libraries are where Debian's cross packages put them, unless it is told. */
static bool add_library_root(const struct guest *guest, struct emulator_command *command,
                             struct rtfit_error *error)
{
    char root[64];

    for (size_t i = 0; i < command->environment.count; i++) {
        if (text_starts_with(command->environment.items[i], "QEMU_LD_PREFIX="))
            return true;
    }
    snprintf(root, sizeof(root), "/usr/%s-linux-gnu", guest->name);
    if (guest->elf_machine == HOST_MACHINE || access(root, R_OK) != 0)
        return true;
    return word_list_add_all(&command->words, (char *[]){"-L", root, NULL}, error);
}

static bool find_guest(const char *path, const Elf64_Ehdr *elf, size_t *index,
                       struct rtfit_error *error)
{
    bool is_elf64 =
        memcmp(elf->e_ident, ELFMAG, SELFMAG) == 0 && elf->e_ident[EI_CLASS] == ELFCLASS64;

    for (*index = 0; is_elf64 && *index < GUEST_COUNT; ++*index) {
        if (guests[*index].elf_machine == elf->e_machine)
            return true;
    }
    error_set(error, ENOEXEC, "cannot start %s", path);
    error_append(error, "; the cache model runs x86-64 and aarch64 programs, and scripts with #!");
    return false;
}

static bool command_for_elf(const struct emulator *emulator, const char *path,
                            const Elf64_Ehdr *elf, char *const *words, char *const *environment,
                            struct emulator_command *command, struct rtfit_error *error)
{
    struct word_list *out = &command->words;
    size_t index;

    if (!find_guest(path, elf, &index, error))
        return false;
    if (!*emulator->qemu[index])
        return FAIL(error, "the cache model needs qemu-%s to run %s; install qemu-user",
                    guests[index].name, path);
    bool ok =
        word_list_add(out, error, "%s", emulator->qemu[index]) &&
        word_list_add(out, error, "-plugin") && word_list_add(out, error, "%s", emulator->plugin) &&
        word_list_add(out, error, "-0") && word_list_add(out, error, "%s", *words ? *words : path);

    for (; ok && environment && *environment; environment++)
        ok = add_variable(&guests[index], *environment, command, error);
    return ok && add_library_root(&guests[index], command, error) &&
           word_list_add(out, error, "%s%s", *path == '-' ? "./" : "", path) &&
           (!*words || word_list_add_all(out, words + 1, error));
}

/* As the kernel has it: the interpreter, the rest of the line as one word, the script, the rest. */
static bool words_for_script(char *line, const char *path, char *const *words,
                             struct word_list *out, struct rtfit_error *error)
{
    line[strcspn(line, "\n")] = '\0';
    char *argument = text_trim(line);
    const char *interpreter = strsep(&argument, " \t");

    return word_list_add(out, error, "%s", interpreter) &&
           (!argument || word_list_add(out, error, "%s", text_trim(argument))) &&
           word_list_add(out, error, "%s", path) &&
           (!*words || word_list_add_all(out, words + 1, error));
}

bool emulator_command(const struct emulator *emulator, const char *path, char *const *words,
                      char *const *environment, struct emulator_command *command,
                      struct rtfit_error *error)
{
    struct word_list scripts[MAX_INTERPRETERS] = {0};
    union header header;
    bool ok = read_header(path, &header, error);

    *command = (struct emulator_command){0};
    for (size_t i = 0; ok && i < MAX_INTERPRETERS && text_starts_with(header.text, "#!"); i++) {
        ok = words_for_script(header.text + 2, path, words, &scripts[i], error) &&
             read_header(scripts[i].items[0], &header, error);
        words = scripts[i].items;
        path = ok ? words[0] : path;
    }
    ok = ok && command_for_elf(emulator, path, &header.elf, words, environment, command, error);
    for (size_t i = 0; i < MAX_INTERPRETERS; i++)
        word_list_release(&scripts[i]);
    return ok;
}

void emulator_command_release(struct emulator_command *command)
{
    word_list_release(&command->words);
    word_list_release(&command->environment);
}
