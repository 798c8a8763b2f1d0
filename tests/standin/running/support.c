#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "running.h"

void *must_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes + 1);

    if (!memory)
        abort();
    return memory;
}

void *must_copy(const void *bytes, size_t size)
{
    return bytes ? memcpy(must_allocate(size), bytes, size) : NULL;
}

CUresult refuse(CUresult result, const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "stand-in GPU: %s\n", text);
    return result;
}
