/* A QEMU 7.2 plugin that models the cycles of a Raspberry Pi 2 (Cortex-A7, 900 MHz, in order, with its limited dual
 * issue). It is a model: no program's total has been checked on a board.
 *
 * Sources:
 *   [gcc]    gcc/config/arm/cortex-a7.md, which ARM contributed
 *   [TRM]    ARM DDI 0464, the Cortex-A7's manual. 6.5.2 (the prefetcher) was read; the rest is recalled or second hand
 *   [Pi]     tinymembench on a Pi 2 v1.1: github.com/ThomasKaiser/sbc-bench, results/3MGs.txt
 *   [guess]  no source
 * Left out: wrong-path fetches, micro-TLBs, physical page colouring, other cores, and the time of system calls.
 * Instructions are classified from QEMU's disassembly, so QEMU must have Capstone, as Debian's does.
 *
 * Arguments: report=FILE, and then any parameters of cycles/model.h. The report's first line names the causes on which
 * cycles are spent. Each other line has an instruction's address, its executions, and its cycles by cause. An address
 * occurs once for each translation of it. */
#include "cycles/decode.h"
#include "cycles/pipeline.h"
#include "qemu.h"

#include <inttypes.h>

static FILE *report;

static void on_access(UNUSED unsigned cpu, UNUSED uint32_t info, uint64_t address, void *by)
{
    accesses[access_count].by = by, accesses[access_count++].address = address;
}

static void on_block(UNUSED unsigned cpu, void *block)
{
    if (running)
        time_block(running, ((Block *)block)->code[0].address);
    running = block;
}

static void on_translate(UNUSED PluginId id, struct tb *tb)
{
    size_t length = qemu_plugin_tb_n_insns(tb);
    Block *block = calloc(1, sizeof *block + length * sizeof(Instruction));
    block->next = blocks, block->length = length, blocks = block;
    unsigned it_left = 0;
    for (size_t n = 0; n < length; n++) {
        struct insn *insn = qemu_plugin_tb_get_insn(tb, n);
        Instruction *i = &block->code[n];
        char *text = qemu_plugin_insn_disas(insn);
        i->address = qemu_plugin_insn_vaddr(insn);
        block->end = i->address + qemu_plugin_insn_size(insn);
        if (!*text) {
            fprintf(stderr, "this qemu cannot disassemble, as it was built without Capstone\n");
            _Exit(EXIT_FAILURE);
        }
        decode(i, text, &it_left);
        free(text);
        if (i->loads || i->stores)
            qemu_plugin_register_vcpu_mem_cb(insn, on_access, CB_NO_REGS, MEM_READ_WRITE, i);
    }
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, CB_NO_REGS, block);
}

/* Pages that go back to the system fault again. */
static void on_syscall(UNUSED PluginId id, UNUSED unsigned cpu, int64_t number, uint64_t start, uint64_t bytes,
                       uint64_t advice, UNUSED uint64_t a4, UNUSED uint64_t a5, UNUSED uint64_t a6, UNUSED uint64_t a7,
                       UNUSED uint64_t a8)
{
    enum { MUNMAP = 91, MADVISE = 220, DONT_NEED = 4 };
    if (number == MUNMAP || (number == MADVISE && advice == DONT_NEED))
        memset(pages + ((uint32_t)start >> PAGE_BITS), ABSENT, (uint32_t)bytes >> PAGE_BITS);
}

static void on_guest_exit(UNUSED PluginId id, UNUSED void *data)
{
    for (int cause = 0; cause < CAUSES; cause++)
        fprintf(report, "%s ", cause_names[cause]);
    for (Block *block = blocks; block; block = block->next)
        for (Instruction *i = block->code; i < block->code + block->length; i++) {
            fprintf(report, "\n%" PRIu32 " %" PRIu64, i->address, i->count);
            for (int cause = 0; cause < CAUSES; cause++)
                fprintf(report, " %" PRIu64, i->spent[cause]);
        }
    if (fclose(report) != 0)
        abort();
}

static bool set_parameter(const char *argument)
{
#define X(name, value) sscanf(argument, #name "=%u", &model.name) == 1 ||
    return PARAMETERS(X) false;
#undef X
}

int qemu_plugin_install(PluginId id, UNUSED const void *info, int argc, char **argv)
{
    if (argc < 1 || !strchr(argv[0], '='))
        return EXIT_FAILURE;
    for (int i = 1; i < argc; i++)
        if (!set_parameter(argv[i]))
            return fprintf(stderr, "%s sets no parameter of the model\n", argv[i]);
    if (model.patterns - 1 >= 1 << 16 || model.targets - 1 >= 1024 || model.history > 16)
        return fprintf(stderr, "a predictor's size is out of range\n");
    report = fopen(strchr(argv[0], '=') + 1, "w");
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
    qemu_plugin_register_atexit_cb(id, on_guest_exit, NULL);
    return report ? EXIT_SUCCESS : EXIT_FAILURE;
}
