/* What an instruction reads, writes and takes, from its disassembly. */
#pragma once

#include "model.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool among(const char *name, const char *words)
{
    char word[24];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(words, word);
}

static int register_number(const char *word)
{
    static const char *const names[] = {"sb", "sl", "fp", "ip", "sp", "lr", "pc"};
    for (int i = 0; i < 7; i++)
        if (!strcmp(word, names[i]))
            return 9 + i;
    if (!isdigit(word[1]))
        return -1;
    int n = atoi(word + 1);
    return *word == 'r' ? n : *word == 'd' ? D0 + n : *word == 's' ? D0 + n / 2 : *word == 'q' ? D0 + n * 2 : -1;
}

#define CONDITIONS " eq ne hs lo cs cc mi pl vs vc hi ls ge lt gt le "
#define STARTS(prefix) (!strncmp(name, prefix, strlen(prefix)))

/* `it_left` counts the instructions that remain of an IT block. Every latency is from [gcc]. */
static void decode(Instruction *i, const char *text, unsigned *it_left)
{
    char name[16] = "", word[8];
    sscanf(text, " %15[a-z0-9]", name);
    const char *operands = text + strcspn(text, " \t");
    size_t length = strlen(name);
    if (length > 2 && among(name + length - 2, CONDITIONS)
        && !among(name, " teq movs lsls muls mls smlal vmls vnmls svc "))
        name[length - 2] = 0, i->conditional = true;
    if (*it_left)
        --*it_left, i->conditional = true;

    int first = -1, second = -1, count = 0;
    uint64_t plain = 0, listed = 0, address = 0, last = 0, shifted = 0, *into = &plain;
    for (const char *p = operands; *p; p++) {
        if (*p == '[' && strchr(" \t", p[-1]))
            into = &address;
        if (*p == '{')
            into = &listed;
        if (!isalpha(*p) || isalnum(p[-1]) || sscanf(p, "%7[a-z0-9]", word) != 1)
            continue;
        int r = register_number(word);
        if (among(word, " lsl lsr asr ror "))
            shifted = last;
        if (r < 0)
            continue;
        *into |= last = BIT(r);
        if (into == &address && last == address)
            i->base = r & 15;
        if (count == 0)
            first = r;
        if (count++ == 1)
            second = r;
    }
    uint64_t result = first < 0 ? 0 : BIT(first), sources = second == first ? plain : plain & ~result;
    bool is_double = strstr(text, ".f64"), multiple = listed && !address;
    i->loads = STARTS("ld") || STARTS("vld") || among(name, " pop vpop tbb tbh ");
    i->stores = STARTS("st") || STARTS("vst") || among(name, " push vpush ");
    i->latency = 1;

    if (i->loads || i->stores) {
        bool on_stack = multiple && !plain;
        i->early_reads = on_stack ? BIT(SP) : multiple ? plain : address;
        if (multiple)
            i->base = on_stack ? SP : first & 15;
        i->updates_base = on_stack || strchr(text, '!') || strstr(text, "], ");
        *(i->loads ? &i->writes : &i->reads) = listed ? listed : plain;
        i->latency = 2;
        i->leads = !listed && !is_double && __builtin_popcountll(plain) == 1 && first < D0;
        if (STARTS("tb"))
            i->flow = COMPUTED;
        if (i->writes & BIT(PC))
            i->flow = i->early_reads == BIT(SP) ? RETURNS : COMPUTED;
    } else if (among(name, " b bl blx bx cbz cbnz ")) {
        i->calls = name[1] == 'l';
        i->conditional |= *name == 'c';
        i->flow = *name == 'c' || !count ? DIRECT : first == LR && !i->calls ? RETURNS : COMPUTED;
        i->reads = plain;
        i->follows = i->flow == DIRECT;
        i->leads = i->follows && !i->calls;
    } else if (STARTS("pld")) {
        i->early_reads = address, i->leads = true;
        i->preload = strchr(text, '#') ? strtol(strchr(text, '#') + 1, NULL, 0) : 0;
    } else if (STARTS("it")) {
        *it_left = length - 1;
        i->conditional = false, i->leads = i->follows = true;
    } else if (*name == 'v') {
        i->writes = result, i->reads = sources, i->latency = 4, i->leads = true;
        if (STARTS("vcmp"))
            i->writes = BIT(FP_FLAGS), i->reads = plain;
        if (STARTS("vmrs"))
            i->writes = BIT(FLAGS), i->reads = BIT(FP_FLAGS);
        if (STARTS("vmov") && first < D0)
            i->writes = plain & 0xffff, i->reads = plain & ~0xffff, i->latency = 2;
        bool accumulates = among(name, " vmla vmls vnmla vnmls vfma vfms vfnma vfnms ");
        if (accumulates)
            i->accumulator = first;
        if (accumulates || among(name, " vmul vnmul ")) {
            i->unit = FP_MULTIPLIER, i->unit_busy = is_double ? 4 : 1;
            i->latency = (is_double ? 7 : 4) + 4 * accumulates;
        }
        if (among(name, " vdiv vsqrt "))
            i->unit = FP_DIVIDER, i->unit_busy = is_double ? 29 : 14, i->latency = i->unit_busy + 2;
        if (i->unit)
            i->reads |= BIT(i->unit);
    } else if (among(name, " sdiv udiv ")) { /* it depends on the operands; 5 is [gcc]'s estimate */
        i->writes = result, i->reads = sources, i->busy = 4, i->latency = 5;
    } else if (strstr(name, "mul") || strstr(name, "ml")) {
        i->writes = result | (among(name, " smull umull smlal umlal ") ? BIT(second) : 0);
        i->reads = sources, i->latency = 2;
    } else {
        bool compares = among(name, " cmp cmn tst teq "), moves = among(name, " mov movs mvn mvns movw adr ");
        bool unary = moves || STARTS("uxt") || STARTS("sxt") || STARTS("clz");
        bool two_address = !unary && count + !!strchr(text, '#') < 3;
        i->writes = compares ? 0 : result;
        i->reads = compares || two_address ? plain : sources;
        i->early_reads = shifted;
        i->leads = true;
        i->follows =
            !shifted
            && (unary || (strchr(text, '#') && !among(name, " lsl lsls lsr lsrs asr asrs ror ubfx sbfx bfi ")));
        if (i->writes & BIT(PC))
            i->flow = moves && second == LR ? RETURNS : COMPUTED;
    }
    /* Only flags that come from the VFP are late enough to matter. */
    if (i->conditional)
        i->reads |= BIT(FLAGS);
    i->reads &= ~BIT(PC), i->early_reads &= ~BIT(PC);
}
