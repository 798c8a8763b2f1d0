#include "inject/hooks/opencl_objects.h"

#include <pthread.h>

#include "base/array.h"
#include "base/map.h"
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_command.h"

struct svm_range {
    uintptr_t start;
    size_t bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map numbers;
static ARRAY_OF(struct svm_range) ranges;

static void unlock(bool remembered)
{
    static _Atomic bool said;

    pthread_mutex_unlock(&lock);
    if (!remembered && !atomic_exchange(&said, true))
        opencl_commands_note_gap("memory ran out, so some buffers are not in the traffic");
}

void opencl_remember(const void *object, uint64_t what, uint64_t value)
{
    struct map_key key = {(uintptr_t)object, what};
    struct rtfit_error error;

    pthread_mutex_lock(&lock);
    if (value == 0)
        map_take(&numbers, key);
    unlock(value == 0 || map_put(&numbers, key, value, &error));
}

uint64_t opencl_recall(const void *object, uint64_t what)
{
    pthread_mutex_lock(&lock);
    size_t value = map_get(&numbers, (struct map_key){(uintptr_t)object, what});

    unlock(true);
    return value == MAP_ABSENT ? 0 : value;
}

static void on_destroyed(cl_mem memory, void *unused)
{
    (void)unused;
    opencl_remember(memory, OPENCL_MEMORY, 0);
}

cl_mem opencl_note_memory(cl_mem memory)
{
    if (!memory || !opencl_commands_watched())
        return memory;
    __typeof__(clSetMemObjectDestructorCallback) *watch = IMPORT(clSetMemObjectDestructorCallback);

    if (watch && watch(memory, on_destroyed, NULL) == CL_SUCCESS)
        opencl_remember(memory, OPENCL_MEMORY, 1);
    else
        opencl_commands_note_gap("the driver does not say when a buffer is freed, so kernels' "
                                 "arguments may not be in the traffic");
    return memory;
}

void opencl_note_svm(const void *address, size_t bytes)
{
    struct svm_range range = {(uintptr_t)address, bytes};
    struct rtfit_error error;

    if (!address || !opencl_commands_watched())
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = ranges.count; i-- > 0;) {
        if (ranges.items[i].start - range.start <= excess_u64(bytes, 1))
            ranges.items[i] = ranges.items[--ranges.count];
    }
    unlock(bytes == 0 || ARRAY_PUSH(&ranges, range, &error));
}

uint64_t opencl_svm_bytes(const void *address)
{
    uint64_t bytes = 0;

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < ranges.count; i++) {
        if ((uintptr_t)address - ranges.items[i].start < ranges.items[i].bytes)
            bytes = max_u64(bytes, ranges.items[i].bytes);
    }
    unlock(true);
    return bytes;
}

uint64_t opencl_memory_info(cl_mem memory, cl_uint key)
{
    __typeof__(clGetMemObjectInfo) *get_info = IMPORT(clGetMemObjectInfo);
    uint64_t value;

    return get_info && get_info(memory, key, sizeof(value), &value, NULL) == CL_SUCCESS ? value : 0;
}

static cl_mem note_part(__typeof__(clCreateSubBuffer) *real, cl_mem buffer, cl_ulong flags,
                        cl_uint type, const void *region, cl_int *status)
{
    return opencl_note_memory(real(buffer, flags, type, region, status));
}
INTERCEPT(API_OPENCL, cl_mem, NULL, clCreateSubBuffer, note_part,
          (cl_mem buffer, cl_ulong flags, cl_uint type, const void *region, cl_int *status),
          (buffer, flags, type, region, status));
