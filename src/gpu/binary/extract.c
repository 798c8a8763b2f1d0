#include "gpu/binary/extract.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"

bool extract_image(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                   const char *binary_path, const char *folder, struct rtfit_error *error)
{
    const char *ending = image->kind == RTFIT_GPU_IMAGE_PTX ? "ptx" : "cubin";
    char path[PATH_MAX];
    void *bytes = NULL;
    size_t size = 0;

    if (snprintf(path, sizeof(path), "%s/%s.%zu.%s.%s", folder, basename(binary_path), image->index,
                 image->arch, ending) >= (int)sizeof(path))
        return FAIL(error, "the name of the folder to extract to is too long");
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return FAIL_ERRNO(error, "cannot make the folder %s", folder);
    if (!rtfit_gpu_binary_read_image(binary, image->index, &bytes, &size, error))
        return false;
    bool ok = file_replace(path, bytes, size, error);

    if (ok)
        log_note("wrote %s", path);
    free(bytes);
    return ok;
}
