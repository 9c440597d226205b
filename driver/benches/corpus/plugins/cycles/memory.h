/* Caches, the TLB and pages. Sizes, ways and pseudo-random replacement are from [TRM], and L2's size from [Pi]. */
#pragma once

#include "model.h"

typedef struct {
    uint32_t tag;
    bool dirty, stored;
    Time arrives;
} Line;
typedef struct {
    unsigned sets, ways;
    Line *lines;
} Cache;
#define CACHE(entries, ways)                                                                                           \
    {                                                                                                                  \
        (entries) / (ways), ways, (Line[entries]) {{0} } }
enum { LINE_BITS = 6, CODE_LINE_BITS = 5, PAGE_BITS = 12, PAGE_LINES = 64, FAULT_AROUND = 16 };
static Cache l1i = CACHE(1024, 2), l1d = CACHE(512, 4), l2 = CACHE(8192, 8), tlb = CACHE(256, 2);
static enum { ABSENT, READ, WRITTEN } __attribute__((packed)) pages[1 << (32 - PAGE_BITS)];
static Time read_bus, write_bus, store_fill;

static inline Line *find(const Cache *cache, uint32_t tag)
{
    Line *set = cache->lines + (tag & (cache->sets - 1)) * cache->ways;
    for (unsigned way = 0; way < cache->ways; way++)
        if (set[way].tag == tag)
            return set + way;
    return NULL;
}

static Line *insert(const Cache *cache, uint32_t tag)
{
    static uint32_t random = 1;
    random ^= random << 13, random ^= random >> 17, random ^= random << 5;
    Line *line = cache->lines + (tag & (cache->sets - 1)) * cache->ways + random % cache->ways, *below;
    if (line->dirty && cache == &l2)
        write_bus = later(write_bus, now) + model.write_line;
    if (line->dirty && cache == &l1d)
        ((below = find(&l2, line->tag)) ? below : insert(&l2, line->tag))->dirty = true;
    *line = (Line){.tag = tag};
    return line;
}

/* When a line that is asked for now arrives in L1. */
static Time fill(uint32_t tag)
{
    if (find(&l2, tag))
        return now + model.l2;
    insert(&l2, tag);
    return read_bus = later(now + model.dram, read_bus + model.read_line);
}

static inline void translate(uint32_t address, bool store)
{
    uint32_t page = address >> PAGE_BITS;
    if (!find(&tlb, page))
        insert(&tlb, page), spend(TLB, model.walk);
    if (pages[page] >= (store ? WRITTEN : READ))
        return;
    spend(PAGE, model.fault);
    if (store) {
        pages[page] = WRITTEN;
        spend(PAGE, PAGE_LINES * model.write_line);
        for (uint32_t tag = page * PAGE_LINES; tag < (page + 1) * PAGE_LINES; tag++)
            if (!find(&l2, tag))
                insert(&l2, tag);
    } else { /* Linux maps a file's pages 16 at a time. */
        for (uint32_t near = page & -FAULT_AROUND; near <= (page | (FAULT_AROUND - 1)); near++)
            if (!pages[near])
                pages[near] = READ;
    }
}

/* [TRM] Three misses at one stride of up to four lines start it. [Pi] It follows one stream. [guess] It runs 4 ahead.
 */
static uint32_t awaited;
static void train_prefetcher(uint32_t tag)
{
    static uint32_t last, stride;
    bool steady = tag - last == stride && stride + 4 <= 8 && stride;
    stride = tag - last, last = tag;
    awaited = steady ? tag + stride : 0;
    for (unsigned ahead = 1; steady && ahead <= 4; ahead++)
        if (!find(&l1d, tag + ahead * stride))
            insert(&l1d, tag + ahead * stride)->arrives = fill(tag + ahead * stride);
}

/* [TRM] A store that misses starts a fill, and goes on. After three lines that were wholly written before their fills
 * ended, stores stream to L2 without fills, until a line is left partial or is loaded while it is being written. */
static struct {
    uint32_t tag, words, whole_lines;
} written;
static inline bool is_streaming(void) { return written.whole_lines >= 3; }

static void miss(uint32_t tag, bool store)
{
    if (store) {
        if (tag != written.tag) {
            written.whole_lines = written.words == 0xffff ? written.whole_lines + 1 : 0;
            written.tag = tag, written.words = 0;
            wait_for(STORE, is_streaming() ? write_bus : store_fill);
        }
        if (is_streaming()) {
            Line *line = find(&l2, tag);
            (line ? line : insert(&l2, tag))->dirty = true;
        } else {
            Time arrives = store_fill = fill(tag);
            *insert(&l1d, tag) = (Line){tag, true, true, arrives};
            if (model.store_prefetch)
                train_prefetcher(tag);
        }
        return;
    }
    bool partial = tag == written.tag && is_streaming();
    Time arrives = partial && written.words != 0xffff ? now + model.dram : fill(tag);
    if (partial)
        written.whole_lines = written.words = 0;
    insert(&l1d, tag);
    train_prefetcher(tag);
    wait_for(partial ? FRESH : arrives - now > model.l2 ? LOAD_DRAM : LOAD_L2, arrives);
}

static inline void touch(uint32_t address, bool store)
{
    uint32_t tag = address >> LINE_BITS;
    translate(address, store);
    Line *line = find(&l1d, tag);
    if (!line) {
        miss(tag, store);
    } else {
        if (tag == awaited && (!store || model.store_prefetch))
            train_prefetcher(tag);
        line->dirty |= store;
        if (line->arrives <= now)
            return;
        if (!store)
            wait_for(line->stored ? FRESH : LOAD_DRAM, line->arrives);
        else if (!line->stored)
            line->stored = true, wait_for(STORE, line->arrives - model.read_line);
    }
    if (store && tag == written.tag)
        written.words |= 1 << (address >> 2 & 15);
}

/* QEMU does not tell a PLD's address, so its base is taken to be where it was last used. That suits a pointer that
 * walks, such as the heap's, and misses a PLD of a pointer that was just loaded. */
static void preload(uint32_t address)
{
    uint32_t tag = address >> LINE_BITS;
    if (pages[address >> PAGE_BITS] && !find(&l1d, tag))
        insert(&l1d, tag)->arrives = fill(tag);
}

static void fetch(uint32_t address)
{
    translate(address, false);
    if (find(&l1i, address >> CODE_LINE_BITS))
        return;
    insert(&l1i, address >> CODE_LINE_BITS);
    wait_for(FETCH, fill(address >> LINE_BITS));
}
