/* The few calls of QEMU's TCG plug-in interface that rtfit uses, alike in versions 1 to 4. */
#ifndef CACHE_MODEL_QEMU_API_H
#define CACHE_MODEL_QEMU_API_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define QEMU_NO_REGISTERS 0
#define QEMU_LOADS_AND_STORES 3

struct qemu_block;
struct qemu_instruction;

/* Only its first member. */
struct qemu_info {
    const char *guest_name;
};

typedef void qemu_translation_callback(uint64_t plugin, struct qemu_block *block);
typedef void qemu_execution_callback(unsigned cpu, void *data);
typedef void qemu_access_callback(unsigned cpu, uint32_t access, uint64_t address, void *data);
typedef void qemu_syscall_callback(uint64_t plugin, unsigned cpu, int64_t number, uint64_t a1,
                                   uint64_t a2, uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6,
                                   uint64_t a7, uint64_t a8);
typedef void qemu_return_callback(uint64_t plugin, unsigned cpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_translation_callback *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block,
                                          qemu_execution_callback *callback, int registers,
                                          void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction,
                                            qemu_execution_callback *callback, int registers,
                                            void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *instruction,
                                      qemu_access_callback *callback, int registers, int accesses,
                                      void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_syscall_callback *callback);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_return_callback *callback);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);
const char *qemu_plugin_path_to_binary(void);

/* QEMU 9 refuses version 1 and earlier ones refuse 2. It reads the version after loading us. */
static inline int qemu_wanted_version(void)
{
    return dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new") ? 2 : 1;
}

/* The shared memory that rtfit names in a plug-in's arguments, or -1. */
static inline int qemu_segment_argument(int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        if (strncmp(argv[i], "segment=", strlen("segment=")) == 0)
            return (int)strtol(argv[i] + strlen("segment="), NULL, 10);
    }
    return -1;
}

#endif
