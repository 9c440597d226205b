/* The pipeline. A block is timed when the next one starts, because only then is its branch's outcome known. */
#pragma once

#include "branches.h"
#include "memory.h"

#define EACH(r, mask) for (uint64_t rest = (mask), r; rest && (r = __builtin_ctzll(rest), 1); rest &= rest - 1)

static void time_block(Block *block, uint32_t target)
{
    static uint32_t code_line, last_address[16];
    static bool slot_free;
    unsigned a = 0;
    for (current = block->code; current < block->code + block->length; current++) {
        Instruction *i = current;
        i->count++;
        if (i->address >> CODE_LINE_BITS != code_line)
            code_line = i->address >> CODE_LINE_BITS, fetch(i->address);
        Time operands = 0;
        EACH(r, i->reads) operands = later(operands, ready[r]);
        EACH(r, i->early_reads) operands = later(operands, ready[r] + 1);
        if (i->accumulator && ready[i->accumulator] > operands + 4)
            operands = ready[i->accumulator] - 4;
        /* `now` is the cycle in which the last instruction issued. */
        bool paired = slot_free && i->follows && operands <= now;
        if (!paired)
            spend(ISSUE, 1), wait_for(INTERLOCK, operands);
        Time issued = now;
        /* [gcc] Each aligned pair of words takes a cycle. */
        for (uint32_t pair = 0; a < access_count && accesses[a].by == i; a++) {
            if (pair && accesses[a].address >> 3 != pair)
                spend(MULTI, 1);
            pair = accesses[a].address >> 3;
            touch(last_address[i->base] = accesses[a].address, i->stores);
        }
        EACH(r, i->writes) ready[r] = now + i->latency;
        if (i->updates_base)
            ready[i->base] = now;
        if (i->preload)
            preload(last_address[i->base] + i->preload);
        if (i->unit)
            ready[i->unit] = now + i->unit_busy;
        if (i->busy)
            spend(MULTI, i->busy);
        if (i->flow)
            predict(target, block->end);
        slot_free = model.dual && i->leads && !paired && now == issued && !(i->flow && target != block->end);
    }
    access_count = 0;
}
