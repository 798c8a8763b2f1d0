/*
 * C++ names, through libiberty. The C++ runtime's demangler refuses names of over 1,024
 * characters, which template libraries give most of their kernels.
 */
#include <libiberty/demangle.h>
#include <rtfit/cubin.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The demangler's stack grows with the name, and its output can grow exponentially. */
#define MANGLED_LIMIT_BYTES 16384
#define DEMANGLED_LIMIT_BYTES (1 << 20)

struct output {
    FILE *stream;
    size_t size;
    /* The demangler allocates nothing, so it is safe to leave, and cannot otherwise be stopped. */
    jmp_buf give_up;
};

static void append(const char *text, size_t size, void *context)
{
    struct output *output = context;

    output->size += size;
    if (output->size > DEMANGLED_LIMIT_BYTES || fwrite(text, 1, size, output->stream) != size)
        longjmp(output->give_up, 1);
}

static bool demangle_to(const char *name, FILE *stream)
{
    struct output output = {.stream = stream};

    if (setjmp(output.give_up) != 0)
        return false;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append,
                                      &output) != 0;
}

char *rtfit_demangle(const char *name)
{
    char *text = NULL;
    size_t size = 0;

    if (strlen(name) > MANGLED_LIMIT_BYTES)
        return strdup(name);
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        return NULL;
    bool demangled = demangle_to(name, stream);

    if (fclose(stream) == 0 && demangled)
        return text;
    free(text);
    return strdup(name);
}
