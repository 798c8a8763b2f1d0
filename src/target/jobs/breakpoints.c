#include "target/jobs/breakpoints.h"

#include <elf.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

static bool read_registers(pid_t thread, struct user_regs_struct *registers)
{
    struct iovec into = {registers, sizeof(*registers)};

    return ptrace(PTRACE_GETREGSET, thread, (void *)NT_PRSTATUS, &into) == 0;
}

#ifdef __aarch64__

/* Enabled, in user mode, on all four bytes of an instruction. */
#define CONTROL_ON (1U | 2U << 1 | 0xfU << 5)

/* The kernel's struct user_hwdebug_state, whose header clashes with libc's. */
struct debug_state {
    uint64_t info;
    struct {
        uint64_t address;
        uint64_t control;
    } slots[BREAKPOINT_SLOTS];
};

const bool breakpoints_need_stepping = true;

static bool write_breakpoints(pid_t thread, const struct breakpoints *current,
                              const struct breakpoints *wanted)
{
    struct debug_state state = {0};
    struct iovec from = {&state, 0};

    for (size_t i = 0; i < BREAKPOINT_SLOTS; i++) {
        state.slots[i].address = wanted->addresses[i];
        state.slots[i].control = wanted->addresses[i] ? CONTROL_ON : 0;
        if (wanted->addresses[i] || current->addresses[i])
            from.iov_len = offsetof(struct debug_state, slots) + (i + 1) * sizeof(state.slots[0]);
    }
    return ptrace(PTRACE_SETREGSET, thread, (void *)NT_ARM_HW_BREAK, &from) == 0;
}

bool call_site_read(pid_t thread, struct call_site *site)
{
    struct user_regs_struct registers;

    if (!read_registers(thread, &registers))
        return false;
    *site = (struct call_site){registers.pc, registers.sp, registers.regs[30], registers.sp};
    return true;
}

#else

#define CONTROL_REGISTER 7

/* The kernel sets the resume flag. */
const bool breakpoints_need_stepping = false;

static bool write_debug_register(pid_t thread, size_t number, uint64_t value)
{
    size_t offset = offsetof(struct user, u_debugreg) + number * sizeof(uint64_t);

    return ptrace(PTRACE_POKEUSER, thread, (void *)offset, (void *)value) == 0;
}

static bool write_breakpoints(pid_t thread, const struct breakpoints *current,
                              const struct breakpoints *wanted)
{
    uint64_t control = 0;

    for (size_t i = 0; i < BREAKPOINT_SLOTS; i++) {
        uint64_t address = wanted->addresses[i];

        if (address && address != current->addresses[i] &&
            !write_debug_register(thread, i, address))
            return false;
        control |= (uint64_t)(address != 0) << 2 * i;
    }
    return write_debug_register(thread, CONTROL_REGISTER, control);
}

bool call_site_read(pid_t thread, struct call_site *site)
{
    struct user_regs_struct registers;

    if (!read_registers(thread, &registers))
        return false;
    long on_top = ptrace(PTRACE_PEEKDATA, thread, (void *)registers.rsp, NULL);

    *site = (struct call_site){registers.rip, registers.rsp, on_top == -1 ? 0 : (uint64_t)on_top,
                               registers.rsp + sizeof(uint64_t)};
    return true;
}

#endif

bool breakpoints_set(pid_t thread, struct breakpoints *current, const struct breakpoints *wanted)
{
    if (memcmp(current, wanted, sizeof(*wanted)) != 0 &&
        !write_breakpoints(thread, current, wanted))
        return false;
    *current = *wanted;
    return true;
}
