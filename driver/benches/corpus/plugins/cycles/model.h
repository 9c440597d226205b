/* The model's parameters, its picture of an instruction, and its clock. ../cycles.c lists the sources in brackets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t Time;

/* An argument NAME=VALUE of the plugin overrides one of these. */
/* clang-format off */
#define PARAMETERS(X) \
    X(dual, 1)            /* [gcc] an immediate operation, move or direct branch may issue beside the one before it */ \
    X(mispredict, 8)      /* [TRM] the pipeline has 8 stages */ \
    X(taken, 1)           /* [guess] the fetch bubble of a taken branch that the 4-entry target cache [TRM] lacks */ \
    X(patterns, 256)      /* [TRM] two-bit counters, a power of two; the A53 has 3072 */ \
    X(history, 4)         /* [guess] bits of global history in their index */ \
    X(targets, 8)         /* [TRM] targets of indirect branches; the A53 has 256 */ \
    X(l2, 12)             /* [Pi] random reads in 64 KB, half of which miss L1, take 6.5 ns more */ \
    X(dram, 150)          /* [Pi] in 1 MB, half of which miss L2, 92 ns more; two read streams, 368 MB/s */ \
    X(read_line, 44)      /* [Pi] one read stream, 1312 MB/s */ \
    X(write_line, 49)     /* [Pi] fill, 1178 MB/s; out of order, which defeats streaming, 387 MB/s or `dram` a line */ \
    X(store_prefetch, 0)  /* [Pi] by that 387 MB/s, store misses do not train the prefetcher; 1 supposes that they do */ \
    X(walk, 16)           /* [Pi] what 4 and 8 MB take beyond their cache misses */ \
    X(fault, 2500)        /* [guess] a page fault; a first store also clears the page, at `write_line` a line */
#define X(name, value) unsigned name;
static struct { PARAMETERS(X) } model =
#undef X
#define X(name, value) value,
    {PARAMETERS(X)};
#undef X
/* clang-format on */

enum Cause {
    ISSUE,
    MULTI,
    INTERLOCK,
    TAKEN,
    BRANCH,
    RETURN,
    INDIRECT,
    FETCH,
    LOAD_L2,
    LOAD_DRAM,
    FRESH,
    STORE,
    TLB,
    PAGE,
    CAUSES
};
static const char *const cause_names[CAUSES] = {
    "issue",   "multi-cycle", "interlock",        "taken", "miss-branch", "miss-return", "miss-indirect", "fetch",
    "load-l2", "load-dram",   "load-after-store", "store", "tlb",         "page"};

enum Flow { STRAIGHT, DIRECT, COMPUTED, RETURNS };
/* Registers 0-15 are the core's, and 16-47 are d0-d31. */
enum { SP = 13, LR = 14, PC = 15, D0 = 16, FLAGS = 48, FP_FLAGS, FP_MULTIPLIER, FP_DIVIDER, REGISTERS };
#define BIT(n) (1ull << (n))

typedef struct {
    uint64_t reads, early_reads, writes; /* addresses and shifted operands are needed a cycle early [gcc] */
    uint32_t address;
    int16_t preload; /* the offset of a PLD */
    uint8_t latency, busy, unit, unit_busy, flow, base, accumulator;
    bool leads, follows, conditional, calls, loads, stores, updates_base;
    uint64_t count, spent[CAUSES];
} Instruction;

typedef struct Block {
    struct Block *next;
    uint32_t end, length;
    Instruction code[];
} Block;

static Time now, ready[REGISTERS];
static Instruction *current;
static Block *blocks, *running;
static struct {
    Instruction *by;
    uint32_t address;
} accesses[512 * 32];
static unsigned access_count;

static inline void spend(enum Cause cause, Time cycles) { now += cycles, current->spent[cause] += cycles; }
static inline void wait_for(enum Cause cause, Time time)
{
    if (time > now)
        spend(cause, time - now);
}
static inline Time later(Time a, Time b) { return a > b ? a : b; }
