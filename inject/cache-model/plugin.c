/* The QEMU plug-in: it feeds every fetch, load and store of the guest to the cache. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache.h"
#include "follow_exec.h"
#include "qemu_api.h"

/* A block's address and length travel in one pointer. */
#define LENGTH_SHIFT 48

RTFIT_API int qemu_plugin_version = 1;
RTFIT_API int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc,
                                  char **argv);

__attribute__((constructor)) static void choose_version(void)
{
    qemu_plugin_version = qemu_wanted_version();
}

static void on_block(unsigned cpu, void *data)
{
    uint64_t packed = (uint64_t)data;

    (void)cpu;
    cache_access(packed & ((UINT64_C(1) << LENGTH_SHIFT) - 1), packed >> LENGTH_SHIFT, false);
}

static void on_access(unsigned cpu, uint32_t access, uint64_t address, void *data)
{
    (void)cpu, (void)data;
    cache_access(address, UINT64_C(1) << qemu_plugin_mem_size_shift(access),
                 qemu_plugin_mem_is_store(access));
}

static void on_translation(uint64_t plugin, struct qemu_block *block)
{
    struct qemu_instruction *first = qemu_plugin_tb_get_insn(block, 0);
    uint64_t address = qemu_plugin_insn_vaddr(first);
    uint64_t host_address = (uint64_t)qemu_plugin_insn_haddr(first);
    uint64_t bytes = 0;

    (void)plugin;
    if (host_address)
        follow_exec_set_guest_base(host_address - address);
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(block, i);

        bytes += qemu_plugin_insn_size(instruction);
        qemu_plugin_register_vcpu_mem_cb(instruction, on_access, QEMU_NO_REGISTERS,
                                         QEMU_LOADS_AND_STORES, NULL);
    }
    if (bytes > 0 && address >> LENGTH_SHIFT == 0)
        qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, QEMU_NO_REGISTERS,
                                             (void *)(address | bytes << LENGTH_SHIFT));
}

int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc, char **argv)
{
    int segment = qemu_segment_argument(argc, argv);
    struct cache_model *model = cache_attach(segment);

    if (!model) {
        fprintf(stderr, "rtfit: the cache model cannot attach its memory: %s\n", strerror(errno));
        return -1;
    }
    pthread_atfork(NULL, NULL, cache_new_address_space);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    return follow_exec(plugin, info->guest_name, model, segment) ? 0 : -1;
}
