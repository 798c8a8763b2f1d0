/*
 * glibc's backtrace loads libgcc, interprets the unwind tables afresh for every frame and crashes
 * on a bad one. This walker remembers each return address's rule, and reads only the stack.
 */
#include "inject/hooks/stack.h"

#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inject/hooks/emit.h"
#include "inject/hooks/frame_rule.h"
#include "inject/hooks/loader.h"

#define RULE_SLOTS 4096
#define SENT_SLOTS 8192
#define LARGEST_STACK_BYTES (UINT64_C(1) << 30)
/* aarch64 may sign a return address in the bits above these. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

/* `check` is the key xor the rule, so that a slot torn by two writers matches no key. */
static struct {
    _Atomic uint64_t check;
    _Atomic uint64_t rule;
} rules[RULE_SLOTS];

/* The stacks and objects that the tracer has been told of. One that is displaced is sent again. */
static _Atomic uint64_t sent[SENT_SLOTS];

/* The part of this thread's stack that is known to be mapped. */
static THREAD_LOCAL uintptr_t stack_low;
static THREAD_LOCAL uintptr_t stack_high;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

/* rtfit reads the file later, from another folder. */
static const char *absolute_path(const char *path, char buffer[PATH_MAX])
{
    if (path[0] == '/')
        return path;
    if (!path[0]) {
        ssize_t length = readlink("/proc/self/exe", buffer, PATH_MAX - 1);

        buffer[length > 0 ? length : 0] = '\0';
        return buffer;
    }
    if (!getcwd(buffer, PATH_MAX) || strlen(buffer) + strlen(path) + 2 > PATH_MAX)
        return path;
    stpcpy(stpcpy(buffer + strlen(buffer), "/"), path);
    return buffer;
}

__attribute__((noinline)) static void send_object(const struct loaded_object *object, uint64_t salt)
{
    uint64_t key = mix(salt, object->start);
    char buffer[PATH_MAX];
    struct trace_record record = {.type = TRACE_MODULE,
                                  .address = object->start,
                                  .bytes = object->end - object->start,
                                  .owner = object->bias};

    if (sent[key % SENT_SLOTS] == key)
        return;
    emit_text(&record, absolute_path(object->path, buffer));
    sent[key % SENT_SLOTS] = key;
}

__attribute__((noinline)) static union frame_rule learn_rule(uintptr_t pc, uint64_t salt)
{
    int saved_errno = errno;
    union frame_rule rule = {0};
    struct loaded_object object;

    /* The call is the instruction before, which may be its function's last. */
    if (loader_find_object(pc - 1, &object)) {
        send_object(&object, salt);
        rule = frame_rule_find(object.unwind_index, pc - 1);
    }
    errno = saved_errno;
    return rule;
}

static union frame_rule rule_at(uintptr_t pc, uint64_t salt)
{
    size_t slot = (pc ^ (pc >> 12)) % RULE_SLOTS;
    union frame_rule rule = {.bits = atomic_load_explicit(&rules[slot].rule, memory_order_acquire)};

    if ((atomic_load_explicit(&rules[slot].check, memory_order_acquire) ^ rule.bits) == (pc ^ salt))
        return rule;
    rule = learn_rule(pc, salt);
    rules[slot].rule = rule.bits;
    rules[slot].check = pc ^ salt ^ rule.bits;
    return rule;
}

static bool claim_stack(uintptr_t low, uintptr_t high)
{
    int saved_errno = errno;
    bool mapped = high > low && high - low < LARGEST_STACK_BYTES &&
                  syscall(SYS_msync, low, high - low, MS_ASYNC) == 0;

    errno = saved_errno;
    if (mapped) {
        stack_low = low;
        stack_high = high;
    }
    return mapped;
}

/*
 * Where the stack that holds `sp` ends, or 0 for one of the program's own making. glibc puts a
 * thread's descriptor at the top of its stack, and the kernel the program's name at the top of
 * the first. pthread_getattr_np would say, but it calls malloc under a lock.
 */
static uintptr_t stack_end(uintptr_t sp)
{
    if (sp >= stack_low && sp < stack_high)
        return stack_high;
    uintptr_t low = sp & ~(getauxval(AT_PAGESZ) - 1);

    if (claim_stack(low, (uintptr_t)pthread_self()) || claim_stack(low, getauxval(AT_EXECFN)))
        return stack_high;
    return 0;
}

static bool read_word(uintptr_t address, uintptr_t low, uintptr_t end, uintptr_t *word)
{
    if (address < low || address >= end || end - address < sizeof(*word))
        return false;
    memcpy(word, (const void *)address, sizeof(*word));
    return true;
}

static bool step_to_caller(struct registers *frame, union frame_rule rule, uintptr_t end)
{
    uintptr_t low = frame->sp;
    uintptr_t cfa = (rule.base == FRAME_BASE_FP ? frame->fp : frame->sp) + rule.cfa_bytes;

    if (rule.base == FRAME_BASE_NONE || cfa <= low ||
        !read_word(cfa - rule.return_words * sizeof(uintptr_t), low, end, &frame->pc))
        return false;
    frame->pc &= ADDRESS_MASK;
    frame->sp = cfa;
    if (rule.fp_words && !read_word(cfa - rule.fp_words * sizeof(uintptr_t), low, end, &frame->fp))
        return false;
    return frame->pc != 0;
}

static size_t walk(struct registers frame, uint64_t salt, uint64_t frames[TRACE_FRAME_LIMIT])
{
    uintptr_t end = stack_end(frame.sp);
    size_t count = 0;

    /* Our own frames can be trusted on any stack, so there is always the direct caller. */
    while (loader_is_ours(frame.pc)) {
        if (!step_to_caller(&frame, rule_at(frame.pc, salt), UINTPTR_MAX))
            return 0;
    }
    for (;;) {
        union frame_rule rule = rule_at(frame.pc, salt);

        frames[count++] = frame.pc;
        if (count == TRACE_FRAME_LIMIT || !step_to_caller(&frame, rule, end))
            return count;
    }
}

__attribute__((noinline)) uint64_t stack_identify(void)
{
    const struct channel *channel = emit_channel();

    if (!channel || !channel->wants_stacks)
        return 0;
    struct registers caller = {
        .pc = (uintptr_t)__builtin_return_address(0) & ADDRESS_MASK,
        .sp = (uintptr_t)__builtin_dwarf_cfa(),
        .fp = *(const uintptr_t *)__builtin_frame_address(0),
    };
    uint64_t salt = mix(0, loader_generation());
    uint64_t frames[TRACE_FRAME_LIMIT];
    size_t count = walk(caller, salt, frames);
    uint64_t hash = salt;

    if (count == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        hash = mix(hash, frames[i]);
    if (sent[hash % SENT_SLOTS] != hash) {
        emit_payload(&(struct trace_record){.type = TRACE_STACK, .stack = hash}, frames,
                     count * sizeof(frames[0]));
        sent[hash % SENT_SLOTS] = hash;
    }
    return hash;
}
