/* The prediction of conditions, returns and computed targets. */
#pragma once

#include "model.h"

static void predict(uint32_t target, uint32_t next)
{
    static uint8_t counters[1 << 16];
    static uint32_t history, returns[8], depth, recent[4], recent_turn, turn; /* [TRM] 8 returns */
    static struct {
        uint32_t from, to;
    } targets[1024];
    uint32_t from = current->address;
    bool taken = target != next;
    enum Cause wrong = ISSUE;
    if (current->conditional) {
        uint8_t *counter =
            &counters[(from >> 1 ^ (history & ((1 << model.history) - 1)) * (model.patterns >> model.history))
                      & (model.patterns - 1)];
        if ((*counter >= 2) != taken)
            wrong = BRANCH;
        *counter += taken ? *counter < 3 : -(*counter > 0);
        history = history << 1 | taken;
    }
    if (taken && current->flow == RETURNS && returns[--depth % 8] != target)
        wrong = RETURN;
    if (taken && current->flow == COMPUTED) { /* [guess] each branch's last target */
        unsigned i = 0;
        while (i < model.targets && targets[i].from != from)
            i++;
        if (i == model.targets)
            i = turn++ % model.targets, targets[i].from = from, targets[i].to = 0;
        if (targets[i].to != target)
            wrong = INDIRECT;
        targets[i].to = target;
    }
    if (taken && current->calls)
        returns[depth++ % 8] = next;
    if (wrong) {
        spend(wrong, model.mispredict);
    } else if (taken && recent[0] != target && recent[1] != target && recent[2] != target && recent[3] != target) {
        recent[recent_turn++ % 4] = target;
        spend(TAKEN, model.taken);
    }
}
