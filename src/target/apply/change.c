#include "target/apply/change.h"

#include <stdlib.h>

#include "base/random.h"

void step_release(struct apply_step *step)
{
    word_list_release(&step->action);
    word_list_release(&step->undo);
    free(step->context);
}

void change_release(struct change *change)
{
    for (size_t i = 0; i < change->steps.count; i++)
        step_release(&change->steps.items[i]);
    free(change->steps.items);
    free(change->limits.items);
    word_list_release(&change->caveats);
    word_list_release(&change->obstacles);
    *change = (struct change){0};
}

const char *limit_state_name(enum limit_state state)
{
    static const char *const names[] = {"planned", "confirmed", "unconfirmed", "lost"};

    return names[state];
}

bool change_has_lost_limit(const struct change *change)
{
    for (size_t i = 0; i < change->limits.count; i++) {
        if (change->limits.items[i].state == LIMIT_LOST)
            return true;
    }
    return false;
}

static void mix(uint64_t *digest, uint64_t value)
{
    uint64_t state = *digest ^ value;

    *digest = random_next(&state);
}

uint64_t plan_digest(const struct plan *plan)
{
    uint64_t digest = plan->period_ns;

    mix(&digest, plan->event_bytes);
    for (size_t i = 0; i < plan->cpus.count; i++) {
        mix(&digest, plan->cpus.items[i].cpu);
        mix(&digest, plan->cpus.items[i].budget_events);
        mix(&digest, plan->cpus.items[i].write_budget_events);
    }
    for (size_t i = 0; i < plan->accelerators.count; i++) {
        const struct plan_accelerator *accelerator = &plan->accelerators.items[i];

        for (const char *letter = accelerator->name; *letter; letter++)
            mix(&digest, (unsigned char)*letter);
        mix(&digest, accelerator->gate.rate_bytes_per_s);
        mix(&digest, accelerator->gate.bucket_bytes);
        for (enum channel channel = READS; channel < CHANNELS; channel++) {
            mix(&digest, accelerator->qos.channels[channel].rate);
            mix(&digest, accelerator->qos.channels[channel].burst);
            mix(&digest, accelerator->qos.channels[channel].peak);
        }
    }
    return digest;
}
