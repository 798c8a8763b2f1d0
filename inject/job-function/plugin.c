/* The QEMU plug-in that turns the calls of one function into job markers, under the cache model. */
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>

#include "calls.h"
#include "inject/cache-model/qemu_api.h"
#include "instructions.h"
#include "target/jobs/function_search.h"

#define KNOWN_MAPPINGS 64

struct architecture {
    const char *name;
    enum instruction_kind (*classify)(const uint8_t *bytes, size_t size);
    int64_t mmap_number;
};

struct known_mapping {
    struct address_range range;
    struct function_places places;
};

static const struct architecture architectures[] = {
    {"x86_64", classify_x86_64, 9},
    {"aarch64", classify_aarch64, 222},
};

static const struct architecture *guest;
static struct job_segment *segment;
/* QEMU translates one block at a time, so these three need no lock. */
static struct function_search search;
static struct known_mapping known[KNOWN_MAPPINGS];
static size_t known_count;
static _Atomic bool has_new_mapping;

RTFIT_API int qemu_plugin_version = 1;
RTFIT_API int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc,
                                  char **argv);

__attribute__((constructor)) static void choose_version(void)
{
    qemu_plugin_version = qemu_wanted_version();
}

/* The guest's code is mapped from its files, so the host's view of it names them. */
static const struct function_places *places_around(uint64_t host_address)
{
    struct rtfit_error error;

    if (has_new_mapping || known_count == KNOWN_MAPPINGS) {
        has_new_mapping = false;
        known_count = 0;
    }
    for (size_t i = 0; i < known_count; i++) {
        if (known[i].range.start <= host_address && host_address < known[i].range.end)
            return &known[i].places;
    }
    struct known_mapping *mapping = &known[known_count++];

    if (!function_search_around(&search, host_address, &mapping->range, &mapping->places, &error))
        calls_give_up(&error);
    if (mapping->places.count > 0)
        segment->news.is_found = true;
    return &mapping->places;
}

static void watch_instruction(struct qemu_instruction *instruction)
{
    const uint8_t *bytes = qemu_plugin_insn_haddr(instruction);
    size_t size = qemu_plugin_insn_size(instruction);

    if (!bytes || size == 0)
        return;
    const struct function_places *places = places_around((uint64_t)bytes);
    enum instruction_kind kind = guest->classify(bytes, size);

    for (size_t i = 0; i < places->count; i++) {
        if (places->entries[i] == (uint64_t)bytes)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_job_function, QEMU_NO_REGISTERS,
                                                   NULL);
    }
    if (kind != INSTRUCTION_OTHER)
        qemu_plugin_register_vcpu_insn_exec_cb(
            instruction, kind == INSTRUCTION_CALL ? on_call : on_return, QEMU_NO_REGISTERS,
            (void *)(qemu_plugin_insn_vaddr(instruction) + size));
}

static void on_translation(uint64_t plugin, struct qemu_block *block)
{
    uint64_t address = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, 0));

    (void)plugin;
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, QEMU_NO_REGISTERS, (void *)address);
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
        watch_instruction(qemu_plugin_tb_get_insn(block, i));
}

static void after_syscall(uint64_t plugin, unsigned cpu, int64_t number, int64_t result)
{
    (void)plugin, (void)cpu, (void)result;
    if (number == guest->mmap_number)
        has_new_mapping = true;
}

int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (strcmp(architectures[i].name, info->guest_name) == 0)
            guest = &architectures[i];
    }
    segment = shmat(qemu_segment_argument(argc, argv), NULL, 0);
    if (!guest || segment == (void *)-1) {
        fputs("rtfit: this process cannot reach rtfit, so its job function is not followed\n",
              stderr);
        return -1;
    }
    search.name = segment->news.name;
    calls_init(segment);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, after_syscall);
    return 0;
}
