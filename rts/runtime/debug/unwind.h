/* Leaves frames by the tables that the driver links into a program with a backtrace or a time profile. */
#pragma once

#include "platform/platform.h"

enum { SP = 13, LR, PC, REGISTERS };

typedef struct {
    Word registers[REGISTERS];
} Frame;

/* The frame ends `depth` bytes above the register `base`. Each of the caller's registers is at an even offset from that
 * end, or else in the register whose number is half of its place. */
typedef struct {
    int32_t base, depth, places[REGISTERS];
} Rule;

/* Sorted by address. Each value, or null, holds up to the next row. */
typedef struct {
    Word count;
    struct {
        Word address;
        const void *value;
    } rows[];
} Table;

/* The names are those of the Clean functions alone. */
extern const Table clean_unwind_rules, clean_function_names;

static inline const void *look_up(const Table *table, Word address)
{
    Word low = 0, high = table->count;
    while (low < high) {
        Word middle = low + (high - low) / 2;
        if (table->rows[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table->rows[low - 1].value : NULL;
}

/* An address in the call before a return address, which has that call's rule and line. */
INLINE Word within_call(Word return_address) { return (return_address & ~THUMB_BIT) - 1; }

/* Fills in another frame, with its pc within its call. Gives false rather than read outside `stack`. */
static inline bool unwind(const Frame *callee, const Rule *rule, Range stack, Frame *caller)
{
    Word end = callee->registers[rule->base] + rule->depth;
    for (int number = 0; number < REGISTERS; number++) {
        int32_t place = rule->places[number];
        const Word *slot = (const Word *)(end + place);
        if (place & 1)
            caller->registers[number] = callee->registers[place >> 1];
        else if ((Word)slot % WORD == 0 && contains(stack, slot))
            caller->registers[number] = *slot;
        else
            return false;
    }
    caller->registers[SP] = end;
    caller->registers[PC] = within_call(caller->registers[PC]);
    return true;
}
