#include "base/file_draft.h"

#include <stdlib.h>

#include "base/file.h"

bool file_draft_begin(struct file_draft *draft, struct rtfit_error *error)
{
    *draft = (struct file_draft){0};
    draft->out = open_memstream(&draft->text, &draft->size);
    return draft->out || FAIL_NO_MEMORY(error);
}

bool file_draft_end(struct file_draft *draft, const char *path, struct rtfit_error *error)
{
    bool whole = !ferror(draft->out);

    whole = fclose(draft->out) == 0 && whole;
    bool ok = path && (whole || FAIL_NO_MEMORY(error)) &&
              file_replace(path, draft->text, draft->size, error);

    free(draft->text);
    return ok;
}
