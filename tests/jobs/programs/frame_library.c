/* A job function in a shared library. */
#include "work.h"

__attribute__((visibility("default"))) void library_frame(long pages, long spin_ms);

void library_frame(long pages, long spin_ms)
{
    work(pages, spin_ms);
}
