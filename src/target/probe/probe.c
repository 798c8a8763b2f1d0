#include "target/probe/probe.h"

#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "target/probe/child.h"

static void label(const struct child *child, struct inference *inference)
{
    struct allocator_model *model = &inference->model;
    bool is_plugin = child->subject == &plugin_subject;

    text_copy(model->name, sizeof(model->name),
              is_plugin || child->subject == &malloc_subject ? child->facts.name
                                                             : child->subject->name);
    text_copy(model->subject, sizeof(model->subject),
              is_plugin ? child->subject_text : child->subject->name);
    snprintf(model->source, sizeof(model->source), "rtfit %s probed %s, reading %s.", RTFIT_VERSION,
             child->facts.name, child->facts.gauge);
    model_add_unconfirmed(model, "%s", child->facts.unseen);
    model->shares_dram = child->facts.shares_dram;
}

bool probe_subject(const char *subject_text, const struct probe_limits *limits,
                   struct inference *inference, struct rtfit_error *error)
{
    struct child child;
    struct closed_box box = child_box(&child);
    bool ok = child_open(&child, subject_text, limits->timeout_ns, error);

    if (ok && !infer_model(&box, limits->cap_bytes, inference, error))
        ok = FAIL_AT(error, "%s", subject_text);
    if (ok)
        label(&child, inference);
    if (ok && inference->cap_bytes < limits->cap_bytes)
        log_warning("%s refused an allocation, so it was probed under a memory cap of %s",
                    subject_text, format_bytes(inference->cap_bytes).text);
    child_close(&child);
    return ok;
}
