/* What the plugins use of qemu 7.2's interface. Debian ships no header for it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define UNUSED __attribute__((unused))

struct tb;
struct insn;
typedef uint64_t PluginId;
enum { INLINE_ADD_U64 = 0, CB_NO_REGS = 0, MEM_READ_WRITE = 3, DOUBLE_WORD_SHIFT = 3 };

size_t qemu_plugin_tb_n_insns(const struct tb *);
struct insn *qemu_plugin_tb_get_insn(const struct tb *, size_t);
uint64_t qemu_plugin_insn_vaddr(const struct insn *);
size_t qemu_plugin_insn_size(const struct insn *);
char *qemu_plugin_insn_disas(const struct insn *);
unsigned qemu_plugin_mem_size_shift(uint32_t info);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, struct tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct tb *, void (*)(unsigned, void *), int flags, void *);
void qemu_plugin_register_vcpu_tb_exec_inline(struct tb *, int op, void *, uint64_t);
void qemu_plugin_register_vcpu_mem_cb(struct insn *, void (*)(unsigned, uint32_t, uint64_t, void *), int flags, int rw,
                                      void *);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, void (*)(PluginId, unsigned, int64_t, uint64_t, uint64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t, uint64_t, uint64_t));
void qemu_plugin_register_atexit_cb(PluginId, void (*)(PluginId, void *), void *);

int qemu_plugin_version = 1;
