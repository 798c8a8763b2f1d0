#include "target/probe/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_find(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);

    memcpy(pointer, &address, sizeof(address));
    return address != NULL;
}

bool library_load(const char *path, const struct library_function *functions, size_t count,
                  struct rtfit_error *error)
{
    void *library = dlopen(path, RTLD_NOW);

    if (!library)
        return FAIL(error, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        if (!library_find(library, functions[i].name, functions[i].pointer))
            return FAIL(error, "%s does not export %s", path, functions[i].name);
    }
    return true;
}
