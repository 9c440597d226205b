/* A plugin for qemu-arm 7.2 that counts what the guest executes.
 *
 * Arguments: report=FILE,collector=ENTRY:LOW:HIGH. A collection lasts from the address ENTRY until control is back
 * between LOW and HIGH, so it includes what the collector calls in the C library.
 *
 * The report is lines of two numbers: the words loaded or stored and the collector's instructions, then the address
 * and the executions of each instruction. An address occurs once for each translation of it. */
#include "qemu.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Block {
    struct Block *next;
    uint64_t executions;
    size_t length;
    uint64_t addresses[];
} Block;

static FILE *report;
static Block *blocks;
static uint64_t instructions, words;

static struct {
    uint64_t entry, caller_low, caller_high;
    uint64_t instructions, started_at;
    bool running;
} collector;

static void on_access(UNUSED unsigned cpu, uint32_t info, UNUSED uint64_t address, UNUSED void *data)
{
    words += qemu_plugin_mem_size_shift(info) == DOUBLE_WORD_SHIFT ? 2 : 1;
}

static void on_collector(UNUSED unsigned cpu, UNUSED void *data)
{
    collector.started_at = instructions;
    collector.running = true;
}

static void on_collector_caller(UNUSED unsigned cpu, UNUSED void *data)
{
    if (collector.running)
        collector.instructions += instructions - collector.started_at;
    collector.running = false;
}

static void on_translate(UNUSED PluginId id, struct tb *translation)
{
    size_t length = qemu_plugin_tb_n_insns(translation);
    Block *block = malloc(sizeof(Block) + length * sizeof(uint64_t));
    if (!block)
        abort();
    *block = (Block){.next = blocks, .length = length};
    blocks = block;
    for (size_t i = 0; i < length; i++) {
        struct insn *instruction = qemu_plugin_tb_get_insn(translation, i);
        block->addresses[i] = qemu_plugin_insn_vaddr(instruction);
        qemu_plugin_register_vcpu_mem_cb(instruction, on_access, CB_NO_REGS, MEM_READ_WRITE, NULL);
    }
    qemu_plugin_register_vcpu_tb_exec_inline(translation, INLINE_ADD_U64, &block->executions, 1);
    qemu_plugin_register_vcpu_tb_exec_inline(translation, INLINE_ADD_U64, &instructions, length);

    uint64_t start = block->addresses[0];
    if (start == collector.entry)
        qemu_plugin_register_vcpu_tb_exec_cb(translation, on_collector, CB_NO_REGS, NULL);
    if (start >= collector.caller_low && start < collector.caller_high)
        qemu_plugin_register_vcpu_tb_exec_cb(translation, on_collector_caller, CB_NO_REGS, NULL);
}

static void on_guest_exit(UNUSED PluginId id, UNUSED void *data)
{
    fprintf(report, "%" PRIu64 " %" PRIu64 "\n", words, collector.instructions);
    for (const Block *block = blocks; block; block = block->next)
        for (size_t i = 0; i < block->length; i++)
            fprintf(report, "%" PRIu64 " %" PRIu64 "\n", block->addresses[i], block->executions);
    if (fclose(report) != 0)
        abort();
}

int qemu_plugin_install(PluginId id, UNUSED const void *info, int argc, char **argv)
{
    if (argc != 2 || !strchr(argv[0], '='))
        return EXIT_FAILURE;
    int addresses = sscanf(argv[1], "collector=%" SCNu64 ":%" SCNu64 ":%" SCNu64, &collector.entry,
                           &collector.caller_low, &collector.caller_high);
    report = fopen(strchr(argv[0], '=') + 1, "w");
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_atexit_cb(id, on_guest_exit, NULL);
    return report && addresses == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
